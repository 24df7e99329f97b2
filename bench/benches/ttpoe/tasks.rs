//! Contenders with tokio's `AsyncRead` and `AsyncWrite`. Both ends of each share a runtime with one
//! thread, and run the same code.

use std::sync::Arc;

use quinn::rustls::RootCertStore;
use quinn::rustls::pki_types::PrivatePkcs8KeyDer;
use quinn::{ClientConfig, EndpointConfig, ServerConfig, TokioRuntime, TransportConfig, VarInt};
use scaleup_bench::Contender;
use scaleup_bench::work::{REPEATS, Slices};
use scaleup_io::ttp::Endpoint;
use socket2::SockRef;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::runtime::Runtime;

use crate::sockets::{self, ANY_PORT, PING, WRITE};

pub trait Duplex: AsyncRead + AsyncWrite + Unpin + Send + 'static {}

impl<S: AsyncRead + AsyncWrite + Unpin + Send + 'static> Duplex for S {}

pub async fn ttp() -> [impl Duplex; 2] {
    let [near, far] = [ANY_PORT; 2].map(|address| Endpoint::bind(address).unwrap());
    [near.connect(far.local_addr().unwrap()).await.unwrap(), far.accept().await.unwrap().0]
}

pub async fn tcp() -> [impl Duplex; 2] {
    sockets::tcp(false).map(|stream| tokio::net::TcpStream::from_std(stream).unwrap())
}

/// Its datagrams have 1,200 bytes, the least that QUIC allows. Ours have 1,026. It has GSO and GRO,
/// large socket buffers, and windows that never limit it.
pub async fn quinn() -> [impl Duplex; 2] {
    let mut transport = TransportConfig::default();
    transport.initial_mtu(1200).mtu_discovery_config(None);
    transport.stream_receive_window(VarInt::from_u32(4 << 20));
    let transport = Arc::new(transport);
    let identity = rcgen::generate_simple_self_signed(["localhost".into()]).unwrap();
    let certificate = identity.cert.der().clone();
    let key = PrivatePkcs8KeyDer::from(identity.signing_key.serialize_der());
    let mut server = ServerConfig::with_single_cert(vec![certificate.clone()], key.into()).unwrap();
    server.transport_config(transport.clone());
    let mut roots = RootCertStore::empty();
    roots.add(certificate).unwrap();
    let mut client = ClientConfig::with_root_certificates(roots.into()).unwrap();
    client.transport_config(transport);

    let [near, far] = [None, Some(server)].map(|server| {
        let socket = std::net::UdpSocket::bind(ANY_PORT).unwrap();
        SockRef::from(&socket).set_recv_buffer_size(16 << 20).unwrap();
        SockRef::from(&socket).set_send_buffer_size(16 << 20).unwrap();
        quinn::Endpoint::new(EndpointConfig::default(), server, socket, Arc::new(TokioRuntime))
            .unwrap()
    });
    let connecting = near.connect_with(client, far.local_addr().unwrap(), "localhost").unwrap();
    let (near, far) = tokio::join!(connecting, async { far.accept().await.unwrap().await });
    let (mut near_send, near_recv) = near.unwrap().open_bi().await.unwrap();
    // The peer hears of a stream with its first byte.
    near_send.write_u8(0).await.unwrap();
    let (far_send, mut far_recv) = far.unwrap().accept_bi().await.unwrap();
    far_recv.read_u8().await.unwrap();
    [tokio::io::join(near_recv, near_send), tokio::io::join(far_recv, far_send)]
}

fn runtime() -> Runtime {
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap()
}

/// The far end compares the last write of each call, and answers it with one byte.
pub fn bulk<S: Duplex>(connect: impl AsyncFnOnce() -> [S; 2]) -> Contender<'static> {
    let runtime = runtime();
    let [mut near, mut far] = runtime.block_on(connect());
    runtime.spawn(async move {
        let Slices { source, mut sink } = Slices::new(WRITE);
        loop {
            sink.fill(0);
            for _ in 0..REPEATS {
                far.read_exact(&mut sink).await.ok()?;
            }
            far.write_u8((sink == source).into()).await.ok()?;
        }
        #[expect(unreachable_code, reason = "it names the task's type")]
        Some(())
    });
    let source = Slices::new(WRITE).source;
    Box::new(move || {
        runtime.block_on(async {
            for _ in 0..REPEATS {
                near.write_all(&source).await.unwrap();
            }
            assert_eq!(near.read_u8().await.unwrap(), 1);
        });
        REPEATS * WRITE as u64
    })
}

pub fn ping<S: Duplex>(connect: impl AsyncFnOnce() -> [S; 2]) -> Contender<'static> {
    let runtime = runtime();
    let [mut near, mut far] = runtime.block_on(connect());
    runtime.spawn(async move {
        let mut echo = [0; PING];
        while far.read_exact(&mut echo).await.is_ok() && far.write_all(&echo).await.is_ok() {}
    });
    Box::new(move || {
        runtime.block_on(async {
            for number in 0..REPEATS {
                let mut echo = [0xFF; PING];
                near.write_all(&[number as u8; PING]).await.unwrap();
                near.read_exact(&mut echo).await.unwrap();
                assert_eq!(echo, [number as u8; PING]);
            }
        });
        REPEATS
    })
}
