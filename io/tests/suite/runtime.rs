//! Streams under tokio.

use std::time::Duration;

use scaleup_io::ttp::Endpoint;
use scaleup_io::{Stream, failover};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::runtime::Builder;
use tokio::time::timeout;

use crate::support::*;

async fn pair(protocol: Protocol) -> [Stream; 2] {
    match protocol {
        Protocol::Ttp => {
            let [near, far] = [ANY_PORT; 2].map(|address| Endpoint::bind(address).unwrap());
            [near.connect(far.local_addr().unwrap()).await.unwrap(), far.accept().await.unwrap().0]
        }
        Protocol::Failover => {
            let [near, far] = [(); 2].map(|()| failover::Endpoint::bind([ANY_PORT; 2]).unwrap());
            [near.connect(far.local_addrs().unwrap()).await.unwrap(), far.accept().await.unwrap()]
        }
    }
}

/// Runs a test on one thread, so that whatever blocks holds the whole runtime.
fn on_one_thread(test: impl AsyncFn([Stream; 2]) + Sync) {
    for_both(|protocol| {
        let runtime = Builder::new_current_thread().enable_all().build().unwrap();
        let run = async { timeout(PATIENCE, async { test(pair(protocol).await).await }).await };
        runtime.block_on(run).unwrap();
    });
}

async fn assert_echoes([near, far]: [Stream; 2], len: usize) {
    let echo = tokio::spawn(async move {
        tokio::io::copy(&mut &far, &mut &far).await.unwrap();
        far.finish().await.unwrap();
    });
    let (mut reader, mut writer) = tokio::io::split(near);
    let writing = tokio::spawn(async move {
        writer.write_all(&random_bytes(len)).await.unwrap();
        writer.shutdown().await.unwrap();
    });
    let mut bytes = Vec::new();
    reader.read_to_end(&mut bytes).await.unwrap();
    assert!(bytes == random_bytes(len));
    tokio::try_join!(echo, writing).unwrap();
}

#[tokio::test(flavor = "multi_thread")]
async fn tasks_on_several_threads_share_a_stream() {
    for protocol in [Protocol::Ttp, Protocol::Failover] {
        timeout(PATIENCE, assert_echoes(pair(protocol).await, 10_000_000)).await.unwrap();
    }
}

#[test]
fn the_protocol_runs_while_a_computation_holds_the_runtime() {
    on_one_thread(async |[mut near, mut far]| {
        near.write_all(b"before").await.unwrap();
        far.read_exact(&mut [0; 6]).await.unwrap();
        std::thread::sleep(Duration::from_secs(12));
        assert_echoes([near, far], 1_000_000).await;
    });
}

#[test]
fn cancelled_calls_tear_no_message() {
    on_one_thread(async |[near, far]| {
        let long = random_bytes(5_000_000);
        let moment = Duration::from_millis(20);
        timeout(moment, near.send_message(long.clone())).await.unwrap_err();
        timeout(moment, near.send_message("never begun")).await.unwrap_err();
        let send = async {
            near.send_message("last").await.unwrap();
            near.finish().await.unwrap();
        };
        let receive = async {
            let first = loop {
                if let Ok(message) = timeout(Duration::ZERO, far.recv_message()).await {
                    break message.unwrap().unwrap();
                }
            };
            assert!(first == long);
            assert_eq!(far.recv_message().await.unwrap().unwrap(), "last");
            assert_eq!(far.recv_message().await.unwrap(), None);
        };
        tokio::join!(send, receive);
    });
}

#[test]
fn a_dropped_stream_is_delivered_to_a_late_reader_on_the_same_thread() {
    on_one_thread(async |[mut near, mut far]| {
        // It is more than the peer has room for.
        let mut written = 0;
        while let Ok(len) = timeout(Duration::from_millis(200), near.write(&[1; 50_000])).await {
            written += len.unwrap();
        }
        drop(near);
        let mut bytes = Vec::new();
        far.read_to_end(&mut bytes).await.unwrap_err();
        assert_eq!(bytes.len(), written);
    });
}

#[test]
fn a_stream_outlives_the_runtime_that_opened_it() {
    for_both(|protocol| {
        let runtime = Builder::new_current_thread().enable_all().build().unwrap();
        let [near, far] = runtime.block_on(pair(protocol)).map(Stream::into_blocking).map(patient);
        drop(runtime);
        assert_carries(&near, &far, 1_000_000);
    });
}

#[tokio::test]
async fn a_cancelled_connect_can_be_made_again() {
    let wire = Wire::default();
    let near = Endpoint::with_port(wire.port(), Default::default()).unwrap();
    let far = Endpoint::bind(ANY_PORT).unwrap();
    let address = far.local_addr().unwrap();
    wire.conditions().loss = 1.0;
    timeout(Duration::from_millis(50), near.connect(address)).await.unwrap_err();
    timeout(Duration::from_millis(10), far.accept()).await.unwrap_err();
    wire.conditions().loss = 0.0;
    let streams = [near.connect(address).await.unwrap(), far.accept().await.unwrap().0];
    timeout(PATIENCE, assert_echoes(streams, 10)).await.unwrap();
}
