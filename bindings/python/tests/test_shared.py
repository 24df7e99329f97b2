"""What all modules share: the rules for inputs, threads, copies, help and annotations."""

import array
import copy
import importlib
import pickle
import pydoc
import subprocess
import sys
import threading
from datetime import timedelta

import numpy as np
import pytest

import scaleup
from scaleup import cmis, failover, fec, link_health, rm, ttpoe
from scaleup.fec import fire, pcs, stream
from scaleup.fec.pcs import inner, prbs

KP4 = fec.ReedSolomon("kp4")


class Frame:
    """Like that of pandas, it iterates over its labels and gives an array."""

    def __init__(self, values):
        self.values = values

    def __array__(self, dtype=None, copy=None):
        return np.array(self.values, dtype)

    def __iter__(self):
        return iter(range(np.shape(self.values)[-1]))


def emulator():
    return cmis.Emulator(cmis.Image().set(cmis.LOWER, 0, [0x18, 0x50]).set(0x11, 128, [0x44]))


def through_ttpoe(data):
    a, b = ttpoe.Endpoint(1, boot_id=1), ttpoe.Endpoint(2, boot_id=2)
    a.send(2, data)
    for sender, receiver in (a, b), (b, a), (a, b):
        for transmit in sender.transmits(0):
            receiver.handle_frame(0, transmit.data)
    return b.recv().payload


def through_rm(data):
    node = rm.Node(1, 4096, boot_id=1)
    for _ in range(10_000):
        now = node.poll_timeout() or 0
        node.handle_timeout(now)
        for frame in list(node.transmits(now)):
            node.handle_frame(now, frame)
        try:
            node.write_transaction({0: data})
            node.write(8, data)
        except rm.Joining:
            continue
        assert node.read(0, 8) == node.read(8, 8)
        return node.read(0, 8).rstrip(b"\0")


def through_cmis(data):
    return cmis.Image(spec="cmis").set(0, 128, data).get(0, 128, 8).rstrip(b"\0")


def through_pcs(data):
    return pcs.pam4.decode(pcs.pam4.encode(data))


ROUTES = [through_ttpoe, through_rm, through_cmis, through_pcs]


@pytest.mark.parametrize("route", ROUTES)
def test_each_item_is_one_byte(route):
    arrays = [np.array([1, 2, 3], kind) for kind in ("u1", "i1", "u2", ">u2", "i8")]
    others = [[1, 2, 3], array.array("H", [1, 2, 3]), Frame([1, 2, 3]), np.ma.array([1, 2, 3])]
    for data in [*arrays, *others, np.array([1, 0, 2, 0, 3], "u1")[::2]]:
        assert route(data) == b"\x01\x02\x03"


@pytest.mark.parametrize(
    "route",
    [
        *ROUTES,
        fire.scramble,
        KP4.unpack,
        KP4.pack,
        lambda data: failover.Retry(1).send(data),
        lambda data: emulator().write(0, 26, data),
        lambda data: link_health.wire.emit_full(data, boot_id=1, number=0),
    ],
)
def test_nothing_is_reinterpreted(route):
    for data in "", {1: 2}, {1}, np.array([1], object), np.array([1.0]), np.uint8(1), 1:
        with pytest.raises(TypeError):
            route(data)
    for data in np.ma.array([1], "u1", mask=True), np.array([1 << 16]), np.array([-1], "i1"):
        with pytest.raises(ValueError):
            route(data)


def test_numpy_integers_select_a_page():
    module = emulator()
    module.write(0, 126, np.array([0, 0x11]))
    assert module.read(1, 126, 2) + module.read(1, 128) == b"\x00\x11\x44"


def test_a_table_is_coded_by_its_values():
    # The codeword of the message 1 is the generator polynomial.
    message, word = [0] * 513 + [1], [0] * 513 + list(reversed(KP4.generator))
    assert KP4.encode(Frame([message] * 2)).tolist() == [word] * 2
    assert KP4.decode(word, {3, 4}).message == message
    with pytest.raises(TypeError):
        KP4.encode([dict(enumerate(message))])
    with pytest.raises(ValueError, match="masked"):
        KP4.decode_in_place(np.ma.masked_equal(np.array(word, "u2"), 1))


def test_times_keep_their_units():
    for time, seconds in (np.timedelta64(5, "ns"), 5e-9), (np.timedelta64(2, "m"), 120):
        monitor, cage = link_health.Monitor(), cmis.Cage(emulator())
        monitor.handle_reading(time, rx_power_dbm=-3)
        cage.run_for(time)
        assert (monitor.last_reading, cage.now) == pytest.approx((seconds, seconds))
    endpoint = ttpoe.Endpoint(1, boot_id=1)
    for time in np.datetime64(5, "ns"), np.timedelta64(5, "M"):
        with pytest.raises(TypeError):
            endpoint.handle_timeout(time)
    for time in timedelta(seconds=-1), np.timedelta64("NaT", "s"):
        with pytest.raises(ValueError, match="expected 0 to"):
            endpoint.handle_timeout(time)


def test_code_that_runs_during_a_call_may_use_the_machine():
    # A profiler runs wherever a signal handler or a finaliser could.
    script = """
import sys
from scaleup import ttpoe
a, b = ttpoe.Endpoint(1, boot_id=1), ttpoe.Endpoint(2, boot_id=2)
a.send(2, b"first")
for sender, receiver in (a, b), (b, a), (a, b):
    for transmit in sender.transmits(0):
        receiver.handle_frame(0, transmit.data)
type(b.stats), ttpoe.PayloadTooLong
ttpoe.PayloadTooLong.__init__ = lambda self, message: None
sys.setprofile(lambda frame, event, arg: b.stats)
assert b.recv().payload == b"first"
try:
    b.send(1, bytes(9999))
except ttpoe.PayloadTooLong:
    sys.setprofile(None)
"""
    subprocess.run([sys.executable, "-P", "-c", script], check=True, timeout=60)


def test_threads_that_share_an_encoder_get_their_own_words():
    encoder, words = stream.Encoder(boot_id=1), []

    def work():
        words.extend([encoder.transmit_or_idle(0) for _ in range(500)])

    threads = [threading.Thread(target=work) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    alone = stream.Encoder(boot_id=1)
    assert sorted(words, key=lambda word: word.number) == [
        alone.transmit_or_idle(0) for _ in range(2000)
    ]


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))]
)
def test_codes_are_copied_and_machines_are_not(clone):
    code = clone(fec.ReedSolomon(n=204, k=188, polynomial=0x11D))
    assert (code.n, code.t, code.encode([0] * 188)) == (204, 8, [0] * 204)
    machines = [emulator(), ttpoe.Endpoint(1, boot_id=1), link_health.Monitor(), rm.Hub()]
    for machine in [*machines, failover.Retry(1), pcs.Receiver(), stream.Decoder()]:
        with pytest.raises(TypeError, match=f"cannot copy or pickle {type(machine).__name__}"):
            clone(machine)


def test_help_explains_settings_fields_and_members():
    assert "prefix_len: The length of that network's prefix" in pydoc.render_doc(ttpoe.Config)
    assert "vc: The virtual channel." in pydoc.render_doc(ttpoe.LinkId)
    assert "CRITICAL: The finding entered the repair band." in pydoc.render_doc(
        link_health.Severity
    )
    assert "serial: A serial number" in pydoc.render_doc(link_health.Module)


@pytest.mark.parametrize(
    "name",
    "cmis failover failover.wire fec fec.pcs fec.stream link_health link_health.wire rm rm.wire "
    "ttpoe ttpoe.wire".split(),
)
def test_each_exported_name_is_one_thing(name):
    module = importlib.import_module(f"scaleup.{name}")
    assert len(set(module.__all__)) == len(module.__all__)
    for export in module.__all__:
        found = getattr(module, export)
        if isinstance(found, type) and issubclass(found, scaleup.Error):
            assert found.__name__ == export


def test_a_name_in_a_record_is_its_member():
    assert {ttpoe.LinkId(2, "data")} == {ttpoe.LinkId(2, ttpoe.Vc.DATA)}
    with pytest.raises(ValueError, match="vc: expected one of"):
        ttpoe.LinkId(2, "date")


def test_mypy_agrees_with_the_readme(tmp_path):
    # In strict mode, it also reports an `ignore` that is not needed.
    (tmp_path / "use.py").write_text("""
import numpy as np
from scaleup import cmis, link_health, rm, ttpoe
a = ttpoe.Endpoint(1, boot_id=1)
a.send(ttpoe.LinkId(2, "data"), np.zeros(3, np.uint8))
a.handle_datagram(0, 2, b"", "ce")
name: str = a.links[0].vc.name
cmis.Poller().tune(grid="ghz100")
rm.Hub().handle_signal(0, "ok", 1)
link_health.Monitor().handle_reading(0, rx_power_dbm=3, locked=1)
link_health.Monitor().handle_reading(0, rx_powr=3)  # type: ignore[call-arg]
""")
    subprocess.run([sys.executable, "-m", "mypy", "--strict", "use.py"], cwd=tmp_path, check=True)


def test_numpy_integers_keep_all_their_bits():
    assert int(pcs.Block(1, np.uint64(2**63))) == 2**65 + 1
    assert inner.encode(np.int64(5)) % 2**120 == 5
    words = pcs.Words([pcs.Word(0, np.int64(5))])
    with pytest.raises(ValueError):
        words.extend([pcs.Word(0, 6), pcs.Word(0, -1)])
    with memoryview(words.bits), pytest.raises(BufferError):
        words.extend([pcs.Word(0, 6)])
    assert (list(words.headers), list(words.bits)) == ([0], [5])


def test_a_mistake_names_its_argument():
    with pytest.raises(ValueError, match="offset"):
        emulator().read(0, 300)
    with pytest.raises(TypeError, match="read_len"):
        emulator().transact(0, 0x50, [0], [1, 2, 3])
    with pytest.raises(TypeError, match="count"):
        prbs.Prbs("prbs31").read([1, 2, 3])
