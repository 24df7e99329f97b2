//! When one end of `ttpcat` or `twinpath` cannot go on, the other hears that from it, and fails.

use std::process::Command;

use crate::support::*;

/// A listener and a sender. `redirection` is the shell's, for the listener.
fn pair(tool: &str, redirection: &str) -> [Process; 2] {
    let binds = "--bind 127.0.0.1:0 ".repeat(if tool == TWINPATH { 2 } else { 1 });
    let script = format!("exec \"$0\" listen {binds} {redirection}");
    let mut listener = Process::start(Command::new("sh").args(["-c", &script, tool]));
    let addresses = listener.await_listening();
    let peers = addresses.split(" and ").flat_map(|address| ["--peer", address]);
    [listener, Process::start(Command::new(tool).arg("send").args(peers))]
}

/// A timeout would give another cause.
#[track_caller]
fn assert_told(ended: &Ended) {
    assert!(ended.code == Some(1) && ended.stderr.contains("aborted by the peer"), "{ended:?}");
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_fails_the_sender_however_short_the_stream() {
    for tool in [TTPCAT, TWINPATH] {
        for len in [1, 5_000_000] {
            let [listener, sender] = pair(tool, "> /dev/full");
            assert_told(&sender.finish_with(&random_bytes(len)).join().unwrap());
            assert!(listener.wait().stderr.contains("cannot write standard output"));
        }
    }
}

#[test]
fn a_closed_pipe_fails_the_sender() {
    for tool in [TTPCAT, TWINPATH] {
        let [mut listener, sender] = pair(tool, "");
        listener.0.stdout = None;
        assert_told(&sender.finish_with(b"lost").join().unwrap());
    }
}

#[test]
fn a_pipe_that_was_slow_at_first_still_fails_the_sender_if_it_closes() {
    for tool in [TTPCAT, TWINPATH] {
        let [mut listener, mut sender] = pair(tool, "");
        sender.write(&[0; 200_000]);
        std::thread::sleep(std::time::Duration::from_millis(2200));
        listener.read(200_000);
        listener.0.stdout = None;
        assert_told(&sender.finish_with(b"lost").join().unwrap());
    }
}

#[test]
fn a_signal_at_either_end_fails_the_other() {
    for tool in [TTPCAT, TWINPATH] {
        for (victim, signal) in [(0, "INT"), (1, "INT"), (0, "TERM"), (1, "TERM")] {
            let mut ends = pair(tool, "");
            ends[1].write(b"first");
            assert_eq!(ends[0].read(5), b"first");
            ends.swap(0, victim);
            let [victim, other] = ends;
            victim.signal(signal);
            assert_told(&other.wait());
        }
    }
}
