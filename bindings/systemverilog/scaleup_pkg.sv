// Golden models of Ethernet's FEC codes, its PCS and a TTP peer. Compile scaleup_dpi.c with this
// file, and link the scaleup library. Licence: MIT OR Apache-2.0.
//
// Bit 0 of every value is sent first. No function takes simulation time. A function whose name
// starts with `try_` returns 0 if it has nothing to give or no room, as a mailbox does. Any error
// stops the simulation with $fatal.

// One linter takes the outputs of DPI calls for undriven, and fields that a bench reads for unused.
// verilator lint_save
// verilator lint_off UNDRIVEN
// verilator lint_off UNUSED
// verilator lint_off DECLFILENAME
package scaleup_pkg;
  // So $time in this package is in nanoseconds, whatever the unit of the bench.
  timeunit 1ns;
  timeprecision 1ps;

  // ---- Types and constants ----

  localparam int UNCORRECTABLE = -1;  // The result of a decoder that failed.
  localparam longint NOT_SET = -1;  // An optional setting or result that has no value.
  localparam int MAX_LANE_WIDTH = 256;
  localparam int FIRE_MESSAGE_LEN = 260, FIRE_WORD_LEN = 264;
  localparam bit [1:0] PCS_SYNC_CONTROL = 1, PCS_SYNC_DATA = 2;

  typedef bit [7:0] bytes_t[$];
  typedef bit [9:0] symbols_t[$];
  typedef int positions_t[$];
  typedef longint counts_t[$];
  typedef bit [MAX_LANE_WIDTH-1:0] lane_word_t;
  typedef lane_word_t lane_words_t[$];  // One word for each lane, from lane 0.

  // scaleup.h explains each of these constants, under the same name with SCALEUP_ before it.
  typedef enum int {CODE_KP4, CODE_KR4, CODE_RS272_258, CODE_RS544_492, CODE_RS255_239} rs_code_e;
  typedef enum int {
    PCS_RATE_G10, PCS_RATE_G25, PCS_RATE_G40, PCS_RATE_G100, PCS_RATE_G100_KP4,
    PCS_RATE_G100_NO_FEC, PCS_RATE_G200, PCS_RATE_G400, PCS_RATE_G800
  } pcs_rate_e;
  typedef enum int {
    PCS_STAGE_BLOCK_LOCK, PCS_STAGE_MARKER_LOCK, PCS_STAGE_LANE_MAP, PCS_STAGE_DESKEW,
    PCS_STAGE_ALIGNED
  } pcs_stage_e;
  typedef enum int {
    PCS_LOCK_SEEKING_BLOCKS, PCS_LOCK_SEEKING_MARKER, PCS_LOCK_CONFIRMING, PCS_LOCK_LOCKED
  } pcs_lock_e;
  typedef enum int {PCS_OUTPUT_ALIGNED, PCS_OUTPUT_ALIGNMENT_LOST, PCS_OUTPUT_HIGH_BER} pcs_output_e;
  typedef enum int {
    PCS_LOSS_SYNC_HEADERS, PCS_LOSS_MARKERS, PCS_LOSS_CODEWORDS, PCS_LOSS_END
  } pcs_loss_e;
  typedef enum int {
    TTP_ENCAPSULATION_ETHERNET, TTP_ENCAPSULATION_GATEWAY, TTP_ENCAPSULATION_IPV4 = 3
  } ttp_encapsulation_e;
  typedef enum int {TTP_VC_LOW_PRIORITY, TTP_VC_HIGH_PRIORITY, TTP_VC_DATA} ttp_vc_e;
  typedef enum int {
    TTP_STATE_CLOSED, TTP_STATE_OPEN_SENT, TTP_STATE_OPEN_RECEIVED, TTP_STATE_OPEN,
    TTP_STATE_CLOSE_SENT, TTP_STATE_CLOSE_RECEIVED
  } ttp_state_e;
  typedef enum int {TTP_OUTPUT_OPENED, TTP_OUTPUT_CLOSED, TTP_OUTPUT_WRITABLE} ttp_output_e;
  typedef enum int {
    TTP_CLOSE_REASON_FINISHED, TTP_CLOSE_REASON_IDLE, TTP_CLOSE_REASON_EVICTED,
    TTP_CLOSE_REASON_ABORTED, TTP_CLOSE_REASON_UNSTATED, TTP_CLOSE_REASON_REFUSED,
    TTP_CLOSE_REASON_UNREACHABLE, TTP_CLOSE_REASON_TIMED_OUT, TTP_CLOSE_REASON_RESET
  } ttp_close_reason_e;

  // What a PCS receiver gives out. This one is not in the header.
  typedef enum int {PCS_GIVES_FRAMES, PCS_GIVES_MII, PCS_GIVES_BLOCKS} pcs_gives_e;

  typedef struct packed {
    pcs_output_e kind;
    pcs_loss_e   loss;     // Only with PCS_OUTPUT_ALIGNMENT_LOST.
    bit          is_high;  // Only with PCS_OUTPUT_HIGH_BER.
  } pcs_event_t;

  class pcs_stats;
    longint frames, fcs_errors, broken_frames, oversized_frames, bad_preambles;
    longint errored_blocks, skipped_blocks, local_faults, remote_faults;
    longint alignments, alignment_losses;
    longint codewords, corrected_codewords, uncorrectable_codewords;
    longint corrected_symbols, corrected_bits;
  endclass

  class pcs_lane_stats;
    longint source;  // The input that carries the lane. NOT_SET before the first alignment.
    longint skew;  // The bits by which it lags behind the earliest lane.
    longint corrected_symbols, corrected_bits, invalid_headers, bad_markers;
  endclass

  typedef struct packed {
    ttp_output_e kind;
    int peer;  // Not with TTP_OUTPUT_WRITABLE, and nor is vc.
    ttp_vc_e vc;
    ttp_close_reason_e reason;  // This and the rest are only with TTP_OUTPUT_CLOSED.
    bit by_peer, is_clean;
    longint acknowledged, in_doubt, unsent, received;  // Counts of payloads.
  } ttp_event_t;

  class ttp_stats;
    longint frames_sent, retransmissions, frames_received, timeouts, links_opened, links_closed;
    // Received frames that were dropped, by cause.
    longint not_ttp, truncated, bad_length, bad_checksum, unknown_opcode, unknown_vc;
    longint misaddressed, stale, duplicate, out_of_order, buffer_full, table_full;
  endclass

  // ---- The interface to scaleup_dpi.c. In this section, a bench should call only free. ----

  localparam int SCALEUP_OK = 0, SCALEUP_NONE = 1;

  // A lane word, and the bits of one byte that it leaves over.
  typedef bit [MAX_LANE_WIDTH+7:0] scaleup_held_t;

  import "DPI-C" function bit scaleup_dpi_constant_is(string name, int value);
  import "DPI-C" function string scaleup_dpi_message(int status);
  import "DPI-C" function int scaleup_dpi_new(output chandle h);
  import "DPI-C" function void scaleup_dpi_free(chandle h);
  import "DPI-C" function int scaleup_dpi_resize(chandle h, int len);
  import "DPI-C" function int scaleup_dpi_put(chandle h, int index, int value);
  import "DPI-C" function int scaleup_dpi_len(chandle h);
  import "DPI-C" function int scaleup_dpi_at(chandle h, int index);
  import "DPI-C" function int scaleup_dpi_get(chandle h, string name, int index, output longint value);
  import "DPI-C" function int scaleup_dpi_set(chandle h, string name, int index, longint value);

  import "DPI-C" function int scaleup_dpi_rs_defaults(chandle h, int code);
  import "DPI-C" function int scaleup_dpi_rs_init(chandle h);
  import "DPI-C" function int scaleup_dpi_rs_encode(chandle h);
  import "DPI-C" function int scaleup_dpi_rs_decode(chandle h, int erasure_count, output int corrected);
  import "DPI-C" function int scaleup_dpi_rs_steps(chandle h, int erasure_count);
  import "DPI-C" function int scaleup_dpi_fire_encode(chandle h);
  import "DPI-C" function int scaleup_dpi_fire_scramble(chandle h);
  import "DPI-C" function int scaleup_dpi_fire_decode(chandle h, output int corrected);

  import "DPI-C" function int scaleup_dpi_pcs_defaults(chandle h, int rate);
  import "DPI-C" function int scaleup_dpi_tx_init(chandle h);
  import "DPI-C" function int scaleup_dpi_tx_send(chandle h);
  import "DPI-C" function int scaleup_dpi_tx_send_mii(
    chandle h, byte unsigned control, longint unsigned data);
  import "DPI-C" function int scaleup_dpi_tx_send_block(
    chandle h, byte unsigned sync, longint unsigned payload);
  import "DPI-C" function int scaleup_dpi_tx_queued_blocks(chandle h, output int count);
  import "DPI-C" function int scaleup_dpi_tx_set_pad(chandle h, shortint unsigned first_bits);
  import "DPI-C" function int scaleup_dpi_tx_set_status(chandle h, byte unsigned status);
  import "DPI-C" function int scaleup_dpi_tx_inject(
    chandle h, int codeword, int position, shortint unsigned mask);
  import "DPI-C" function int scaleup_dpi_tx_next_stripe(chandle h, bit may_idle);
  import "DPI-C" function byte unsigned scaleup_dpi_tx_byte(chandle h, int lane, int index);
  import "DPI-C" function int scaleup_dpi_tx_codewords(chandle h);
  import "DPI-C" function int scaleup_dpi_rx_init(chandle h);
  import "DPI-C" function int scaleup_dpi_rx_bytes(chandle h, int index, scaleup_held_t bits, int len);
  import "DPI-C" function int scaleup_dpi_rx_end(chandle h);
  import "DPI-C" function int scaleup_dpi_rx_recv(chandle h);
  import "DPI-C" function int scaleup_dpi_rx_recv_bits(
    chandle h, bit is_block, output byte unsigned head, output longint unsigned body);
  import "DPI-C" function int scaleup_dpi_rx_poll_event(chandle h);
  import "DPI-C" function int scaleup_dpi_rx_read_stage(chandle h);
  import "DPI-C" function int scaleup_dpi_rx_read_stats(chandle h);
  import "DPI-C" function int scaleup_dpi_rx_remote_status(chandle h, output byte unsigned status);

  import "DPI-C" function int scaleup_dpi_ttp_defaults(chandle h);
  import "DPI-C" function int scaleup_dpi_ttp_init(chandle h, int node, longint boot_id);
  import "DPI-C" function int scaleup_dpi_ttp_open(chandle h, int peer, int vc);
  import "DPI-C" function int scaleup_dpi_ttp_close(chandle h, int peer, int vc);
  import "DPI-C" function int scaleup_dpi_ttp_abort(chandle h, int peer, int vc);
  import "DPI-C" function int scaleup_dpi_ttp_send(chandle h, int peer, int vc);
  import "DPI-C" function int scaleup_dpi_ttp_recv(chandle h, output int peer, output int vc);
  import "DPI-C" function int scaleup_dpi_ttp_receive(chandle h, longint now);
  import "DPI-C" function int scaleup_dpi_ttp_transmit(chandle h, longint now);
  import "DPI-C" function int scaleup_dpi_ttp_deadline(chandle h, output longint deadline);
  import "DPI-C" function int scaleup_dpi_ttp_poll_event(chandle h);
  import "DPI-C" function int scaleup_dpi_ttp_read_stats(chandle h);
  import "DPI-C" function int scaleup_dpi_ttp_read_link(chandle h, int peer, int vc);

  bit scaleup_constants_checked;

  function automatic void scaleup_check_constant(string name, int value);
    if (!scaleup_dpi_constant_is(name, value))
      $fatal(1, "scaleup: %s is %0d in scaleup_pkg.sv, but not in scaleup.h", name, value);
  endfunction

  `define SCALEUP_CHECK_ENUM(type_e) \
    begin \
      type_e value; \
      value = value.first(); \
      repeat (value.num()) begin \
        scaleup_check_constant(value.name(), value); \
        value = value.next(); \
      end \
    end

  // Compares each constant above with the header that scaleup_dpi.c was compiled with.
  function automatic void scaleup_check_constants();
    scaleup_check_constant("OK", SCALEUP_OK);
    scaleup_check_constant("NONE", SCALEUP_NONE);
    scaleup_check_constant("FIRE_MESSAGE_LEN", FIRE_MESSAGE_LEN);
    scaleup_check_constant("FIRE_WORD_LEN", FIRE_WORD_LEN);
    scaleup_check_constant("PCS_SYNC_CONTROL", int'(PCS_SYNC_CONTROL));
    scaleup_check_constant("PCS_SYNC_DATA", int'(PCS_SYNC_DATA));
    `SCALEUP_CHECK_ENUM(rs_code_e)
    `SCALEUP_CHECK_ENUM(pcs_rate_e)
    `SCALEUP_CHECK_ENUM(pcs_stage_e)
    `SCALEUP_CHECK_ENUM(pcs_lock_e)
    `SCALEUP_CHECK_ENUM(pcs_output_e)
    `SCALEUP_CHECK_ENUM(pcs_loss_e)
    `SCALEUP_CHECK_ENUM(ttp_encapsulation_e)
    `SCALEUP_CHECK_ENUM(ttp_vc_e)
    `SCALEUP_CHECK_ENUM(ttp_state_e)
    `SCALEUP_CHECK_ENUM(ttp_output_e)
    `SCALEUP_CHECK_ENUM(ttp_close_reason_e)
    scaleup_constants_checked = 1;
  endfunction

  `undef SCALEUP_CHECK_ENUM

  // The base of the classes. It owns an object's C memory, and moves values to and from it.
  class scaleup_object;
    protected chandle h;

    function new();
      chandle made;
      if (!scaleup_constants_checked) scaleup_check_constants();
      check(scaleup_dpi_new(made), "new");
      h = made;
    endfunction

    // Releases the C memory, since SystemVerilog has no destructors. A second call is harmless.
    function void free();
      scaleup_dpi_free(h);
      h = null;
    endfunction

    // This is a function because Verilator 5.006 drops a write to a field if the same function writes
    // it again, even when a call between the two reads it.
    protected function void forget();
      h = null;
    endfunction

    protected function void check(int status, string what);
      if (status < 0) $fatal(1, "scaleup: %s: %s", what, scaleup_dpi_message(status));
    endfunction

    // As check, and says whether the call gave something.
    protected function bit got(int status, string what);
      check(status, what);
      return status == SCALEUP_OK;
    endfunction

    protected function longint get(string name, int index = 0);
      longint value;
      check(scaleup_dpi_get(h, name, index, value), name);
      return value;
    endfunction

    protected function int get_int(string name, int index = 0);
      return int'(get(name, index));
    endfunction

    protected function void set(string name, longint value, int index = 0);
      check(scaleup_dpi_set(h, name, index, value), name);
    endfunction

    // Gives a setting's value, after writing it if `store` is set. So a config lists its fields once.
    protected function longint setting(bit store, string name, longint value);
      if (store) set(name, value);
      return get(name);
    endfunction

    protected function bit flag(bit store, string name, bit value);
      return setting(store, name, longint'(value)) != 0;
    endfunction

    protected function longint optional(bit store, string name, longint value);
      if (!flag(store, {name, ".is_set"}, value != NOT_SET)) return NOT_SET;
      return setting(store, {name, ".value"}, value);
    endfunction

    // An address of `len` bytes, whose top byte is sent first.
    protected function bit [47:0] address(bit store, string name, int len, bit [47:0] value);
      bit [47:0] result = 0;
      for (int i = 0; i < len; i++) begin
        if (store) set(name, longint'(value[8*(len-1-i)+:8]), i);
        result = result << 8 | 48'(get(name, i));
      end
      return result;
    endfunction

    // These two leave room for `spare` more values.
    protected function void put_bytes(string what, bytes_t bytes, int spare = 0);
      check(scaleup_dpi_resize(h, bytes.size() + spare), what);
      foreach (bytes[i]) check(scaleup_dpi_put(h, i, int'(bytes[i])), what);
    endfunction

    protected function void put_symbols(string what, symbols_t symbols, int spare);
      check(scaleup_dpi_resize(h, symbols.size() + spare), what);
      foreach (symbols[i]) check(scaleup_dpi_put(h, i, int'(symbols[i])), what);
    endfunction

    protected function bytes_t get_bytes();
      bytes_t bytes;
      int len = scaleup_dpi_len(h);
      for (int i = 0; i < len; i++) bytes.push_back(8'(scaleup_dpi_at(h, i)));
      return bytes;
    endfunction

    protected function symbols_t get_symbols();
      symbols_t symbols;
      int len = scaleup_dpi_len(h);
      for (int i = 0; i < len; i++) symbols.push_back(10'(scaleup_dpi_at(h, i)));
      return symbols;
    endfunction

    protected function symbols_t get_polynomial(string name);
      symbols_t terms;
      int len = get_int({name, ".len"});
      for (int i = 0; i < len; i++) terms.push_back(10'(get({name, ".items"}, i)));
      return terms;
    endfunction
  endclass

  // ---- The codes ----

  // A Reed-Solomon code. A word is its message and then its parity, and position 0 is sent first.
  class rs_code extends scaleup_object;
    int n, k, t, symbol_bits;  // Only for reading. It corrects t symbols.

    // Any argument after the first replaces that part of the named code. The polynomial is the
    // field's, with its leading term.
    function new(rs_code_e code = CODE_KP4, int word_len = 0, int message_len = 0,
                 int polynomial = 0, int first_root = 0);
      super.new();
      check(scaleup_dpi_rs_defaults(h, code), "rs_code.new");
      if (word_len != 0) set("rs.n", longint'(word_len));
      if (message_len != 0) set("rs.k", longint'(message_len));
      if (polynomial != 0) set("rs.polynomial", longint'(polynomial));
      if (first_root != 0) set("rs.first_root", longint'(first_root));
      check(scaleup_dpi_rs_init(h), "rs_code.new");
      n = get_int("rs_info.n");
      k = get_int("rs_info.k");
      t = get_int("rs_info.t");
      symbol_bits = get_int("rs_info.symbol_bits");
    endfunction

    // The generator polynomial, from x^0 up.
    function symbols_t generator();
      return get_polynomial("generator");
    endfunction

    // Gives the word of n symbols for a message of k.
    function symbols_t encode(symbols_t message);
      if (message.size() != k)
        $fatal(1, "scaleup: rs_code.encode: the message has %0d symbols, not %0d", message.size(), k);
      put_symbols("rs_code.encode", message, n - k);
      check(scaleup_dpi_rs_encode(h), "rs_code.encode");
      return get_symbols();
    endfunction

    // Returns how many symbols were corrected, or UNCORRECTABLE. If the word is uncorrectable,
    // `corrected` equals `word`.
    function int decode(symbols_t word, output symbols_t corrected);
      positions_t none;
      return decode_with_erasures(word, none, corrected);
    endfunction

    // As decode, with erasures: positions that are known to be bad. Each erasure uses half as much
    // of the code's capacity as an error.
    function int decode_with_erasures(symbols_t word, positions_t erasures, output symbols_t corrected);
      int count;
      put("rs_code.decode", word, erasures);
      if (!got(scaleup_dpi_rs_decode(h, erasures.size(), count), "rs_code.decode"))
        count = UNCORRECTABLE;
      corrected = get_symbols();
      return count;
    endfunction

    // Gives the results of a decoder's stages, each from x^0 up, even for an uncorrectable word.
    // The locator is the product of 1 + a^(n - 1 - p) x over the wrong positions p. The evaluator
    // is the syndromes times the locator, modulo x^(n - k).
    function void steps(symbols_t word, output symbols_t syndromes, locator, evaluator);
      positions_t none;
      steps_with_erasures(word, none, syndromes, locator, evaluator);
    endfunction

    function void steps_with_erasures(symbols_t word, positions_t erasures,
                                      output symbols_t syndromes, locator, evaluator);
      put("rs_code.steps", word, erasures);
      check(scaleup_dpi_rs_steps(h, erasures.size()), "rs_code.steps");
      syndromes = get_polynomial("steps.syndromes");
      locator   = get_polynomial("steps.locator");
      evaluator = get_polynomial("steps.evaluator");
    endfunction

    local function void put(string what, symbols_t word, positions_t erasures);
      put_symbols(what, word, erasures.size());
      foreach (erasures[i]) check(scaleup_dpi_put(h, word.size() + i, erasures[i]), what);
    endfunction
  endclass

  // The Fire code (2112,2080) of IEEE 802.3 Clause 74. It corrects a burst of 11 bits.
  class fire_code extends scaleup_object;
    function new();
      super.new();
    endfunction

    // Gives the word of FIRE_WORD_LEN bytes for a message of FIRE_MESSAGE_LEN.
    function bytes_t encode(bytes_t message);
      put_bytes("fire_code.encode", message, FIRE_WORD_LEN - FIRE_MESSAGE_LEN);
      check(scaleup_dpi_fire_encode(h), "fire_code.encode");
      return get_bytes();
    endfunction

    // XORs a word with PN-2112. Doing it again unscrambles.
    function bytes_t scramble(bytes_t word);
      put_bytes("fire_code.scramble", word);
      check(scaleup_dpi_fire_scramble(h), "fire_code.scramble");
      return get_bytes();
    endfunction

    // Takes an unscrambled word. Returns how many bits it changed, or UNCORRECTABLE.
    function int decode(bytes_t word, output bytes_t corrected);
      int count;
      put_bytes("fire_code.decode", word);
      if (!got(scaleup_dpi_fire_decode(h, count), "fire_code.decode")) count = UNCORRECTABLE;
      corrected = get_bytes();
      return count;
    endfunction
  endclass

  // ---- The PCS ----

  // The settings of a transmitter or receiver. They start as the standard's for the rate, and
  // scaleup_pcs_config in scaleup.h explains them.
  class pcs_config extends scaleup_object;
    // These fields are read-only. A stripe is the bits on each lane that a transmitter makes at
    // once: one set of interleaved codewords or, with no FEC, four blocks.
    pcs_rate_e rate;
    int lanes, stripe_bits;
    longint lane_bit_rate;

    int lane_width = 64;  // Bits in a lane word, from 1 to MAX_LANE_WIDTH. The two ends may differ.
    longint period;  // From marker to marker: codewords or, with no FEC, blocks on each lane.
    longint start_offset, scrambler_seed, max_frame_len, max_skew;
    longint markers_to_lock, bad_markers_to_unlock, failures_to_unlock, headers_to_lock;

    function new(pcs_rate_e pcs_rate);
      super.new();
      rate = pcs_rate;
      copy(0);
      free();
    endfunction

    // For the package only. A config keeps no C memory, and borrows that of the model it sets up.
    function void scaleup_store(chandle model);
      h = model;
      copy(1);
      forget();
    endfunction

    local function void copy(bit store);
      if (lane_width < 1 || lane_width > MAX_LANE_WIDTH)
        $fatal(1, "scaleup: pcs.lane_width: %0d is not from 1 to %0d", lane_width, MAX_LANE_WIDTH);
      check(scaleup_dpi_pcs_defaults(h, rate), "pcs.rate");
      lanes = get_int("rate.lanes");
      stripe_bits = 8 * get_int("rate.stripe_len");
      lane_bit_rate = get("rate.lane_bit_rate");
      period = setting(store, "pcs.period", period);
      start_offset = setting(store, "pcs.start_offset", start_offset);
      scrambler_seed = setting(store, "pcs.scrambler_seed", scrambler_seed);
      max_frame_len = setting(store, "pcs.max_frame_len", max_frame_len);
      max_skew = setting(store, "pcs.max_skew", max_skew);
      markers_to_lock = setting(store, "pcs.markers_to_lock", markers_to_lock);
      bad_markers_to_unlock = setting(store, "pcs.bad_markers_to_unlock", bad_markers_to_unlock);
      failures_to_unlock = setting(store, "pcs.failures_to_unlock", failures_to_unlock);
      headers_to_lock = setting(store, "pcs.headers_to_lock", headers_to_lock);
    endfunction
  endclass

  // Turns frames, MII words or 66-bit blocks into lane words.
  class pcs_transmitter extends scaleup_object;
    longint stripes;  // Only for reading: how many stripes it has made.
    local int width, stripe_len;
    local int taken;  // The bytes that have left each lane of the current stripe.
    local scaleup_held_t held[$];
    local int held_bits;

    function new(pcs_config cfg);
      super.new();
      cfg.scaleup_store(h);
      check(scaleup_dpi_tx_init(h), "pcs_transmitter.new");
      width = cfg.lane_width;
      stripe_len = cfg.stripe_bits / 8;
      taken = stripe_len;
      repeat (cfg.lanes) held.push_back(scaleup_held_t'(0));
    endfunction

    // Queues a frame, which has no preamble or FCS. It is padded to 60 bytes.
    function bit try_send(bytes_t frame);
      put_bytes("pcs_transmitter.try_send", frame);
      return got(scaleup_dpi_tx_send(h), "pcs_transmitter.try_send");
    endfunction

    // Queues TXC and TXD. A word that is out of order becomes an error block.
    function bit try_send_mii(bit [7:0] control, bit [63:0] data);
      return got(scaleup_dpi_tx_send_mii(h, control, data), "pcs_transmitter.try_send_mii");
    endfunction

    // Queues a block that is not yet scrambled, valid or not.
    function bit try_send_block(bit [1:0] sync, bit [63:0] payload);
      return got(scaleup_dpi_tx_send_block(h, 8'(sync), payload), "pcs_transmitter.try_send_block");
    endfunction

    function int queued_blocks();
      int count;
      check(scaleup_dpi_tx_queued_blocks(h, count), "pcs_transmitter.queued_blocks");
      return count;
    endfunction

    // Gives the next word of each lane. Idles follow what is queued, even inside a frame that has
    // come as MII words or blocks.
    function lane_words_t transmit();
      void'(fill(1));
      return take();
    endfunction

    // As transmit, but adds no idles. It returns 0 until the queue can fill the next stripe.
    function bit try_transmit(output lane_words_t words);
      words.delete();
      if (!fill(0)) return 0;
      words = take();
      return 1;
    endfunction

    // XORs `mask` into a symbol of the next stripe, after it has its parity. `codeword` counts
    // within the stripe, so at 400G it is 0 for A and 1 for B.
    function void inject(int codeword, int position, bit [9:0] mask);
      check(scaleup_dpi_tx_inject(h, codeword, position, 16'(mask)), "pcs_transmitter.inject");
    endfunction

    // The codewords of the stripe that is now going out, one after another, with injected errors.
    function symbols_t codewords();
      check(scaleup_dpi_tx_codewords(h), "pcs_transmitter.codewords");
      return get_symbols();
    endfunction

    // From 200G up, sets the first nine bits of the next marker group's pad.
    function void set_pad(bit [8:0] first_bits);
      check(scaleup_dpi_tx_set_pad(h, 16'(first_bits)), "pcs_transmitter.set_pad");
    endfunction

    // From 200G up, sets the three bits that end each marker group.
    function void set_status(bit [2:0] status);
      check(scaleup_dpi_tx_set_status(h, 8'(status)), "pcs_transmitter.set_status");
    endfunction

    local function bit fill(bit may_idle);
      while (held_bits < width) begin
        // After free, this call is what reports the mistake.
        if (taken == stripe_len || h == null) begin
          if (!got(scaleup_dpi_tx_next_stripe(h, may_idle), "pcs_transmitter.transmit")) return 0;
          taken = 0;
          stripes++;
        end
        foreach (held[lane]) begin
          scaleup_held_t bits = scaleup_held_t'(scaleup_dpi_tx_byte(h, lane, taken));
          held[lane] = held[lane] | bits << held_bits;
        end
        taken++;
        held_bits += 8;
      end
      return 1;
    endfunction

    local function lane_words_t take();
      lane_words_t words;
      lane_word_t mask = ~(~lane_word_t'(0) << width);
      foreach (held[lane]) begin
        scaleup_held_t bits = held[lane];
        lane_word_t word = bits[MAX_LANE_WIDTH-1:0] & mask;
        words.push_back(word);
        held[lane] = bits >> width;
      end
      held_bits -= width;
      return words;
    endfunction
  endclass

  // Turns lane words into frames, MII words or blocks. Any lane may arrive on any input, at any bit
  // offset. Results and events wait in queues that have no limit.
  class pcs_receiver extends scaleup_object;
    local pcs_gives_e gives;
    local int width;
    local scaleup_held_t held[$];
    local int held_bits;
    local bytes_t frames[$];
    local bit [71:0] units[$];  // MII words or blocks.
    local pcs_event_t events[$];

    function new(pcs_config cfg, pcs_gives_e what = PCS_GIVES_FRAMES);
      super.new();
      cfg.scaleup_store(h);
      check(scaleup_dpi_rx_init(h), "pcs_receiver.new");
      gives = what;
      width = cfg.lane_width;
      repeat (cfg.lanes) held.push_back(scaleup_held_t'(0));
    endfunction

    // Takes the next word of each input.
    function void receive(lane_words_t words);
      if (words.size() != held.size())
        $fatal(1, "scaleup: pcs_receiver.receive: %0d words for %0d lanes", words.size(), held.size());
      foreach (held[i]) begin
        lane_word_t word = words[i];
        if (word >> width != 0)
          $fatal(1, "scaleup: pcs_receiver.receive: word %0d has more than %0d bits", i, width);
        held[i] = held[i] | scaleup_held_t'(word) << held_bits;
      end
      held_bits += width;
      feed(held_bits / 8);
      held_bits %= 8;
    endfunction

    // The signal is lost, or a capture has ended. The receiver delivers what it still holds, and
    // searches for alignment again. Zeros complete the last byte of each input.
    function void end_of_signal();
      feed((held_bits + 7) / 8);
      held_bits = 0;
      check(scaleup_dpi_rx_end(h), "pcs_receiver.end_of_signal");
      drain();
    endfunction

    // Gives a frame whose FCS is right, without preamble or FCS. Other frames are only counted.
    function bit try_recv(output bytes_t frame);
      require(PCS_GIVES_FRAMES);
      frame.delete();
      if (frames.size() == 0) return 0;
      frame = frames.pop_front();
      return 1;
    endfunction

    // Gives RXC and RXD. There are none while the receiver is not aligned.
    function bit try_recv_mii(output bit [7:0] control, output bit [63:0] data);
      require(PCS_GIVES_MII);
      return pop_unit(control, data);
    endfunction

    // Gives a descrambled block. The blocks of an uncorrectable codeword have the sync header 11.
    function bit try_recv_block(output bit [1:0] sync, output bit [63:0] payload);
      bit [7:0] head;
      bit found;
      require(PCS_GIVES_BLOCKS);
      found = pop_unit(head, payload);
      sync  = 2'(head);
      return found;
    endfunction

    function bit try_get_event(output pcs_event_t item);
      item = '0;
      if (events.size() == 0) return 0;
      item = events.pop_front();
      return 1;
    endfunction

    // From 200G up, gives the status bits of the last marker group.
    function bit try_get_remote_status(output bit [2:0] status);
      byte unsigned bits;
      bit found = got(scaleup_dpi_rx_remote_status(h, bits), "pcs_receiver.try_get_remote_status");
      status = found ? 3'(bits) : 0;
      return found;
    endfunction

    // Gives the stage of alignment: what the receiver waits for, or PCS_STAGE_ALIGNED.
    function pcs_stage_e stage();
      check(scaleup_dpi_rx_read_stage(h), "pcs_receiver.stage");
      return pcs_stage_e'(get_int("stage"));
    endfunction

    function pcs_lock_e lock(int input_index);
      read_lane("pcs_receiver.lock", input_index);
      return pcs_lock_e'(get_int("locks.kind", input_index));
    endfunction

    function pcs_stats stats();
      pcs_stats s = new();
      check(scaleup_dpi_rx_read_stats(h), "pcs_receiver.stats");
      s.frames = get("rx.frames");
      s.fcs_errors = get("rx.fcs_errors");
      s.broken_frames = get("rx.broken_frames");
      s.oversized_frames = get("rx.oversized_frames");
      s.bad_preambles = get("rx.bad_preambles");
      s.errored_blocks = get("rx.errored_blocks");
      s.skipped_blocks = get("rx.skipped_blocks");
      s.local_faults = get("rx.local_faults");
      s.remote_faults = get("rx.remote_faults");
      s.alignments = get("rx.alignments");
      s.alignment_losses = get("rx.alignment_losses");
      s.codewords = get("rx.fec.codewords");
      s.corrected_codewords = get("rx.fec.corrected_codewords");
      s.uncorrectable_codewords = get("rx.fec.uncorrectable_codewords");
      s.corrected_symbols = get("rx.fec.corrected_symbols");
      s.corrected_bits = get("rx.fec.corrected_bits");
      return s;
    endfunction

    // Gives a lane's counters. `lane` is the lane's own number, and not the number of its input.
    function pcs_lane_stats lane_stats(int lane);
      pcs_lane_stats s = new();
      read_lane("pcs_receiver.lane_stats", lane);
      s.source = NOT_SET;
      s.skew   = NOT_SET;
      if (get("lanes.source.is_set", lane) != 0) begin
        s.source = get("lanes.source.value.input", lane);
        s.skew   = get("lanes.source.value.skew", lane);
      end
      s.corrected_symbols = get("lanes.corrected_symbols", lane);
      s.corrected_bits = get("lanes.corrected_bits", lane);
      s.invalid_headers = get("lanes.invalid_headers", lane);
      s.bad_markers = get("lanes.bad_markers", lane);
      return s;
    endfunction

    // The error histogram: how many codewords had exactly this many symbols corrected.
    function longint error_bin(int symbols);
      check(scaleup_dpi_rx_read_stats(h), "pcs_receiver.error_bin");
      return get("rx.fec.bins", symbols);
    endfunction

    // Markers with a wrong BIP, for each PCS lane: 4 at 40G, 20 at 100G, and none at other rates.
    function counts_t bip_errors();
      counts_t counts;
      int len;
      check(scaleup_dpi_rx_read_stats(h), "pcs_receiver.bip_errors");
      len = get_int("rx.bip_errors.len");
      for (int i = 0; i < len; i++) counts.push_back(get("rx.bip_errors.items", i));
      return counts;
    endfunction

    local function void require(pcs_gives_e what);
      if (gives != what)
        $fatal(1, "scaleup: pcs_receiver: the call needs %s, but new had %s", what.name(), gives.name());
    endfunction

    local function void read_lane(string what, int index);
      if (index < 0 || index >= held.size())
        $fatal(1, "scaleup: %s: %0d is not one of the %0d lanes", what, index, held.size());
      check(scaleup_dpi_rx_read_stats(h), what);
    endfunction

    local function bit pop_unit(output bit [7:0] head, output bit [63:0] body);
      bit [71:0] unit = 0;
      bit found = units.size() != 0;
      if (found) unit = units.pop_front();
      {head, body} = unit;
      return found;
    endfunction

    local function void feed(int len);
      foreach (held[i]) begin
        scaleup_held_t bits = held[i];
        check(scaleup_dpi_rx_bytes(h, i, bits, len), "pcs_receiver.receive");
        held[i] = bits >> 8 * len;
      end
      drain();
    endfunction

    // The library works only when it is read. Reading at once keeps the counters current, and leaves
    // room for the next words.
    local function void drain();
      bit more = 1;
      while (more) more = read_result();
      more = 1;
      while (more) more = read_event();
    endfunction

    local function bit read_result();
      byte unsigned head;
      longint unsigned body;
      bit [71:0] unit;
      if (gives == PCS_GIVES_FRAMES) begin
        if (!got(scaleup_dpi_rx_recv(h), "pcs_receiver.receive")) return 0;
        frames.push_back(get_bytes());
        return 1;
      end
      if (!got(scaleup_dpi_rx_recv_bits(h, gives == PCS_GIVES_BLOCKS, head, body),
                 "pcs_receiver.receive"))
        return 0;
      unit = {head, body};
      units.push_back(unit);
      return 1;
    endfunction

    local function bit read_event();
      pcs_event_t item;
      if (!got(scaleup_dpi_rx_poll_event(h), "pcs_receiver.receive")) return 0;
      item.kind = pcs_output_e'(get_int("pcs_event.kind"));
      item.loss = pcs_loss_e'(get_int("pcs_event.loss"));
      item.is_high = get("pcs_event.is_high") != 0;
      events.push_back(item);
      return 1;
    endfunction
  endclass

  // ---- TTP ----

  // The settings of a peer. They start as the library's defaults, and scaleup_ttp_config in
  // scaleup.h explains them. Times are in nanoseconds.
  class ttp_config extends scaleup_object;
    longint max_links, replay_buffer_len, receive_buffer_len, max_payload_len;
    bit extensions, sack, empty_payloads, congestion_control;
    longint initial_window, target_delay;
    longint initial_rto, min_rto, max_rto, give_up_timeout, close_timeout, quiet_time;
    longint start_id, idle_timeout, keepalive_interval;  // These three may be NOT_SET.
    ttp_encapsulation_e encapsulation;
    // Only for TTP_ENCAPSULATION_IPV4. Write addresses as usual: 10.0.0.0 is 32'h0a000000.
    bit [47:0] mac, next_hop;
    bit [31:0] network;
    longint prefix_len;

    function new();
      super.new();
      copy(0);
      free();
    endfunction

    // For the package only. A config keeps no C memory, and borrows that of the model it sets up.
    function void scaleup_store(chandle model);
      h = model;
      copy(1);
      forget();
    endfunction

    local function void copy(bit store);
      check(scaleup_dpi_ttp_defaults(h), "ttp_config.new");
      max_links = setting(store, "ttp.max_links", max_links);
      replay_buffer_len = setting(store, "ttp.replay_buffer_len", replay_buffer_len);
      receive_buffer_len = setting(store, "ttp.receive_buffer_len", receive_buffer_len);
      max_payload_len = setting(store, "ttp.max_payload_len", max_payload_len);
      extensions = flag(store, "ttp.extensions", extensions);
      sack = flag(store, "ttp.sack", sack);
      empty_payloads = flag(store, "ttp.empty_payloads", empty_payloads);
      congestion_control = flag(store, "ttp.congestion_control", congestion_control);
      initial_window = setting(store, "ttp.initial_window", initial_window);
      target_delay = setting(store, "ttp.target_delay", target_delay);
      initial_rto = setting(store, "ttp.initial_rto", initial_rto);
      min_rto = setting(store, "ttp.min_rto", min_rto);
      max_rto = setting(store, "ttp.max_rto", max_rto);
      give_up_timeout = setting(store, "ttp.give_up_timeout", give_up_timeout);
      close_timeout = setting(store, "ttp.close_timeout", close_timeout);
      quiet_time = setting(store, "ttp.quiet_time", quiet_time);
      start_id = optional(store, "ttp.start_id", start_id);
      idle_timeout = optional(store, "ttp.idle_timeout", idle_timeout);
      keepalive_interval = optional(store, "ttp.keepalive_interval", keepalive_interval);
      if (store) set("ttp.encapsulation", longint'(encapsulation));
      encapsulation = ttp_encapsulation_e'(get_int("ttp.encapsulation"));
      mac = address(store, "ttp.mac", 6, mac);
      next_hop = address(store, "ttp.next_hop", 6, next_hop);
      network = 32'(address(store, "ttp.network", 4, 48'(network)));
      prefix_len = setting(store, "ttp.prefix_len", prefix_len);
    endfunction
  endclass

  // One node's side of all its TTP links. It accepts any link that another node opens. Its clock
  // is the simulation's. Frames start at the destination address, and have no FCS.
  class ttp_peer extends scaleup_object;
    // `node` has 24 bits. To model a restart, build the node again with another `boot_id`.
    function new(int node, ttp_config cfg, longint boot_id = 1);
      super.new();
      cfg.scaleup_store(h);
      check(scaleup_dpi_ttp_init(h, node, boot_id), "ttp_peer.new");
    endfunction

    // Opens a link ahead of its first payload. After a 0, wait for TTP_OUTPUT_WRITABLE.
    function bit try_open(int peer, ttp_vc_e vc = TTP_VC_DATA);
      return got(scaleup_dpi_ttp_open(h, peer, vc), "ttp_peer.try_open");
    endfunction

    // Queues a payload, and opens the link if need be. After a 0, wait for TTP_OUTPUT_WRITABLE.
    function bit try_send(int peer, bytes_t payload, ttp_vc_e vc = TTP_VC_DATA);
      put_bytes("ttp_peer.try_send", payload);
      return got(scaleup_dpi_ttp_send(h, peer, vc), "ttp_peer.try_send");
    endfunction

    // Gives the next payload from any link.
    function bit try_recv(output int peer, output bytes_t payload, output ttp_vc_e vc);
      int channel;
      payload.delete();
      if (!got(scaleup_dpi_ttp_recv(h, peer, channel), "ttp_peer.try_recv")) return 0;
      vc = ttp_vc_e'(channel);
      payload = get_bytes();
      return 1;
    endfunction

    // Closes a link once all its payloads are acknowledged. It returns 0 if there is no such link.
    function bit try_close(int peer, ttp_vc_e vc = TTP_VC_DATA);
      return got(scaleup_dpi_ttp_close(h, peer, vc), "ttp_peer.try_close");
    endfunction

    // Ends a link now. Its last event counts what was lost. It returns 0 if there is no such link.
    function bit try_abort(int peer, ttp_vc_e vc = TTP_VC_DATA);
      return got(scaleup_dpi_ttp_abort(h, peer, vc), "ttp_peer.try_abort");
    endfunction

    // Takes a frame from the wire. A bad one is counted in the statistics, and is not an error.
    function void receive(bytes_t frame);
      put_bytes("ttp_peer.receive", frame);
      check(scaleup_dpi_ttp_receive(h, $time), "ttp_peer.receive");
    endfunction

    // Runs the timers that are due, and gives the next frame for the wire.
    function bit try_transmit(output bytes_t frame);
      frame.delete();
      if (!got(scaleup_dpi_ttp_transmit(h, $time), "ttp_peer.try_transmit")) return 0;
      frame = get_bytes();
      return 1;
    endfunction

    // The nanoseconds until try_transmit has a timer to run, or NOT_SET. A bench that calls
    // try_transmit on each clock does not need it.
    function longint ns_to_timeout();
      longint deadline, now = $time;
      if (!got(scaleup_dpi_ttp_deadline(h, deadline), "ttp_peer.ns_to_timeout")) return NOT_SET;
      return deadline > now ? deadline - now : 0;
    endfunction

    // Gives the next event. A bench must call this, because a link that has ended keeps its place
    // in the table until its event is taken.
    function bit try_get_event(output ttp_event_t item);
      item = '0;
      if (!got(scaleup_dpi_ttp_poll_event(h), "ttp_peer.try_get_event")) return 0;
      item.kind = ttp_output_e'(get_int("ttp_event.kind"));
      item.peer = get_int("ttp_event.link.peer");
      item.vc = ttp_vc_e'(get_int("ttp_event.link.vc"));
      item.reason = ttp_close_reason_e'(get_int("ttp_event.outcome.reason"));
      item.by_peer = get("ttp_event.outcome.by_peer") != 0;
      item.is_clean = get("ttp_event.outcome.is_clean") != 0;
      item.acknowledged = get("ttp_event.outcome.acknowledged.packets");
      item.in_doubt = get("ttp_event.outcome.in_doubt.packets");
      item.unsent = get("ttp_event.outcome.unsent.packets");
      item.received = get("ttp_event.outcome.received.packets");
      return 1;
    endfunction

    // Gives a link's state. A link that does not exist is TTP_STATE_CLOSED.
    function ttp_state_e state(int peer, ttp_vc_e vc = TTP_VC_DATA);
      if (!got(scaleup_dpi_ttp_read_link(h, peer, vc), "ttp_peer.state")) return TTP_STATE_CLOSED;
      return ttp_state_e'(get_int("link.state"));
    endfunction

    function ttp_stats stats();
      ttp_stats s = new();
      check(scaleup_dpi_ttp_read_stats(h), "ttp_peer.stats");
      s.frames_sent = get("stats.frames_sent");
      s.retransmissions = get("stats.retransmissions");
      s.frames_received = get("stats.frames_received");
      s.timeouts = get("stats.timeouts");
      s.links_opened = get("stats.links_opened");
      s.links_closed = get("stats.links_closed");
      s.not_ttp = get("stats.dropped.not_ttp");
      s.truncated = get("stats.dropped.truncated");
      s.bad_length = get("stats.dropped.bad_length");
      s.bad_checksum = get("stats.dropped.bad_checksum");
      s.unknown_opcode = get("stats.dropped.unknown_opcode");
      s.unknown_vc = get("stats.dropped.unknown_vc");
      s.misaddressed = get("stats.dropped.misaddressed");
      s.stale = get("stats.dropped.stale");
      s.duplicate = get("stats.dropped.duplicate");
      s.out_of_order = get("stats.dropped.out_of_order");
      s.buffer_full = get("stats.dropped.buffer_full");
      s.table_full = get("stats.dropped.table_full");
      return s;
    endfunction
  endclass
endpackage
// verilator lint_restore
