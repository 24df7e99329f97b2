-- A Wireshark dissector for TTPoE: raw Ethernet, UDP and the tunnel between gateways, with the
-- extensions of the ttpoe crate. Copy it to your plugins folder, or run
--   tshark -X lua_script:ttpoe.lua -r capture.pcap
-- For UDP on another port than 420, add -d udp.port==4200,ttpoe.

local ttpoe = Proto("ttpoe", "Tesla Transport Protocol over Ethernet")

local RAW_LEN, SHIM_LEN, HEADER_LEN = 20, 8, 18
local GATEWAY_SHIM_LEN, TAG_MARK = 2, 0xA7
local PAYLOAD_WITH_ACK, PIGGYBACK_LEN = 32, 12
local OPCODES = {
  [0] = "OPEN", "OPEN_ACK", "OPEN_NACK", "CLOSE", "CLOSE_ACK", "CLOSE_NACK", "PAYLOAD", "ACK",
  "NACK", "NACK_FULL", "NACK_NOLINK", [PAYLOAD_WITH_ACK] = "PAYLOAD",
}
local NOTICES = { "finished", "idle", "evicted", "aborted" }
local GATEWAY_MESSAGES = { [2] = "advert", [4] = "node present", [5] = "node gone", [6] = "gateway" }

local fields = {
  via_gateway = ProtoField.bool("ttpoe.via_gateway", "Via a gateway", 8, nil, 0x80),
  source = ProtoField.uint24("ttpoe.src", "Source node"),
  destination = ProtoField.uint24("ttpoe.dst", "Destination node"),
  length = ProtoField.uint16("ttpoe.length", "Length, from the shim"),
  opcode = ProtoField.uint8("ttpoe.opcode", "Opcode", base.DEC, OPCODES, 0x3F),
  vc = ProtoField.uint8("ttpoe.vc", "Virtual channel"),
  tag = ProtoField.bytes("ttpoe.tag", "Connection tag"),
  tx_id = ProtoField.uint32("ttpoe.txid", "TxID"),
  rx_id = ProtoField.uint32("ttpoe.rxid", "RxID"),
  serial = ProtoField.uint32("ttpoe.serial", "Serial number"),
  data = ProtoField.bytes("ttpoe.data", "Data"),
  nonce = ProtoField.bytes("ttpoe.offer.nonce", "Offered nonce"),
  selective = ProtoField.bool("ttpoe.offer.selective", "Offers selective replay", 16, nil, 1),
  piggyback = ProtoField.bool("ttpoe.offer.piggyback", "Offers piggybacked ACKs", 16, nil, 2),
  handover = ProtoField.bool("ttpoe.offer.handover", "Offers handover", 16, nil, 4),
  empty = ProtoField.bool("ttpoe.offer.empty", "Offers empty payloads", 16, nil, 8),
  ack_serial = ProtoField.uint32("ttpoe.ack.serial", "Piggybacked ACK's serial number"),
  ack_id = ProtoField.uint32("ttpoe.ack.id", "Piggybacked ACK's ID"),
  notice = ProtoField.uint8("ttpoe.close.notice", "Close notice", base.DEC, NOTICES),
  marks = ProtoField.uint16("ttpoe.report.marks", "Payloads that came marked"),
  more = ProtoField.bool("ttpoe.report.more", "Holds more than it lists", 8, nil, 1),
  window = ProtoField.uint16("ttpoe.report.window", "Receive window, in payloads"),
  held = ProtoField.string("ttpoe.report.held", "Holds IDs"),
  subject = ProtoField.ether("ttpoe.gateway.subject", "Subject"),
  message = ProtoField.uint8("ttpoe.gateway.message", "Gateway message", base.DEC, GATEWAY_MESSAGES),
  zone = ProtoField.uint8("ttpoe.gateway.zone", "Zone"),
}
ttpoe.fields = fields

local malformed = ProtoExpert.new(
  "ttpoe.malformed", "Malformed TTPoE", expert.group.MALFORMED, expert.severity.ERROR)
ttpoe.experts = { malformed }

local function refuse(tree, reason)
  tree:add_proto_expert_info(malformed, reason)
  return "[" .. reason .. "]"
end

-- Each of these adds to the tree, and returns words for the Info column.

local function offer(bytes, tree)
  if bytes:len() < 12 or bytes(0, 4):string() ~= "TTPX" then return "" end
  tree:add(fields.nonce, bytes(4, 6))
  tree:add(fields.selective, bytes(10, 2))
  tree:add(fields.piggyback, bytes(10, 2))
  tree:add(fields.handover, bytes(10, 2))
  tree:add(fields.empty, bytes(10, 2))
  return bytes(11, 1):uint() % 2 == 1 and ", offers selective replay" or ", offers the extensions"
end

local function notice(bytes, tree)
  local name = NOTICES[bytes(0, 1):uint()]
  if not name then return "" end
  tree:add(fields.notice, bytes(0, 1))
  return ", " .. name
end

local function window(byte, tree)
  local code = math.floor(byte:uint() / 2)
  if code == 0 then return end
  tree:add(fields.window, byte, math.floor((8 + code % 8) * 2 ^ math.floor(code / 8) / 8))
end

local function report(bytes, tree, first_missing)
  if bytes:len() < 4 or bytes(0, 4):uint() == 0 then return "" end
  tree:add(fields.marks, bytes(0, 2))
  tree:add(fields.more, bytes(3, 1))
  window(bytes(3, 1), tree)
  local words = bytes(0, 2):uint() > 0 and ", marks " .. bytes(0, 2):uint() or ""
  for run = 1, bytes(2, 1):uint() do
    if bytes:len() < 4 * run + 4 then return words .. " " .. refuse(tree, "report cut short") end
    local first = first_missing + bytes(4 * run, 2):uint()
    local last = first + bytes(4 * run + 2, 2):uint() - 1
    local span = string.format("%.0f-%.0f", first % 2 ^ 32, last % 2 ^ 32)
    tree:add(fields.held, bytes(4 * run, 4), span)
    words = words .. (run == 1 and ", holds " or " ") .. span
  end
  return words
end

local function packet(bytes, tree)
  if bytes:len() < HEADER_LEN then return refuse(tree, "header cut short") end
  local name, vc = OPCODES[bytes(0, 1):uint() % 64], bytes(1, 1):uint()
  local tx_id, rx_id = bytes(10, 4), bytes(14, 4)
  -- Tesla's module leaves old memory here, which now and then looks like a tag.
  local is_tagged = bytes(9, 1):uint() == TAG_MARK
  tree:add(fields.opcode, bytes(0, 1))
  tree:add(fields.vc, bytes(1, 1))
  if is_tagged then tree:add(fields.tag, bytes(2, 6)) end
  tree:add(fields.tx_id, tx_id)
  tree:add(fields.rx_id, rx_id)
  local has_ack = bytes(0, 1):uint() % 64 == PAYLOAD_WITH_ACK
  if not name or (has_ack and not is_tagged) then return refuse(tree, "unknown opcode") end
  if vc > 2 then return refuse(tree, "unknown virtual channel") end

  local is_answer = name == "ACK" or name == "NACK" or name == "NACK_FULL"
  if is_tagged and (is_answer or name == "PAYLOAD") then
    tree:add(fields.serial, is_answer and tx_id or rx_id)
  end
  local words = string.format("%s VC %d tx %.0f rx %.0f", name, vc, tx_id:uint(), rx_id:uint())
  local header_len = HEADER_LEN + (has_ack and PIGGYBACK_LEN or 0)
  if bytes:len() < header_len then return refuse(tree, "ACK cut short") end
  if has_ack then
    local id = bytes(HEADER_LEN + 4, 4)
    tree:add(fields.ack_serial, bytes(HEADER_LEN, 4))
    tree:add(fields.ack_id, id)
    tree:add(fields.marks, bytes(HEADER_LEN + 8, 2))
    window(bytes(HEADER_LEN + 11, 1), tree)
    words = words .. string.format(", ACK %.0f", id:uint())
  end
  if bytes:len() == header_len then return words end
  local rest = bytes(header_len):tvb()
  if name == "PAYLOAD" then
    tree:add(fields.data, rest())
    return words .. ", " .. rest:len() .. " bytes"
  elseif name == "OPEN" or name == "OPEN_ACK" then
    return words .. offer(rest, tree)
  elseif is_tagged and (name == "CLOSE" or name == "CLOSE_ACK") then
    return words .. notice(rest, tree)
  elseif is_tagged and is_answer then
    return words .. report(rest, tree, rx_id:uint() + (name == "NACK" and 0 or 1))
  end
  return words
end

local function shimmed(bytes, tree)
  if bytes:len() < SHIM_LEN + 2 then return refuse(tree, "shim cut short") end
  local length = bytes(6, 2):uint()
  if length == GATEWAY_SHIM_LEN then
    tree:add(fields.subject, bytes(0, 6))
    tree:add(fields.message, bytes(8, 1))
    tree:add(fields.zone, bytes(9, 1))
    local name = GATEWAY_MESSAGES[bytes(8, 1):uint()]
    return name and "Gateway: " .. name or refuse(tree, "unknown gateway message")
  end
  tree:add(fields.source, bytes(0, 3))
  tree:add(fields.destination, bytes(3, 3))
  tree:add(fields.length, bytes(6, 2))
  if length < SHIM_LEN + HEADER_LEN or length > bytes:reported_len() then
    return refuse(tree, "wrong length")
  end
  -- The capture itself may have kept only the start.
  return packet(bytes(SHIM_LEN, math.min(length, bytes:len()) - SHIM_LEN):tvb(), tree)
end

local function raw(bytes, tree)
  if bytes:len() <= RAW_LEN then return refuse(tree, "frame cut short") end
  tree:add(fields.via_gateway, bytes(1, 1))
  return shimmed(bytes(RAW_LEN):tvb(), tree)
end

local ETHERTYPE, IP_PROTOCOL, UDP_PORT = 0x9AC6, 146, 420
local UDP_PORT_TYPE = 3

function ttpoe.dissector(bytes, info, root)
  local form = raw
  if info.port_type == UDP_PORT_TYPE then
    form = packet
  elseif info.match_uint == IP_PROTOCOL then
    form = shimmed
  end
  info.cols.protocol = "TTPoE"
  info.cols.info = form(bytes, root:add(ttpoe, bytes()))
end

DissectorTable.get("ethertype"):add(ETHERTYPE, ttpoe)
DissectorTable.get("ip.proto"):add(IP_PROTOCOL, ttpoe)
DissectorTable.get("udp.port"):add(UDP_PORT, ttpoe)
