//! The two pages, over HTTP.

use std::net::SocketAddr;
use std::sync::Arc;

use anyhow::{Result, anyhow};
use scaleup_tools::cli;
use tiny_http::{Header, Method, Request, Response, Server};

use crate::fleet::Fleet;
use crate::{metrics, page};

/// A client that does not read its answer holds up only one of them.
const THREADS: usize = 4;

pub fn bind(address: SocketAddr) -> Result<Server> {
    Server::http(address).map_err(|error| anyhow!("cannot listen on {address}: {error}"))
}

pub fn start(server: Server, fleet: &Arc<Fleet>) -> Result<()> {
    let server = Arc::new(server);
    for _ in 0..THREADS {
        let server = server.clone();
        let fleet = fleet.clone();
        cli::spawn(move || {
            for request in server.incoming_requests() {
                answer(request, &fleet);
            }
            // Whatever restarts the exporter must learn that it no longer serves.
            cli::note("error: the server can take no more connections");
            fleet.save();
            std::process::exit(1);
        })?;
    }
    Ok(())
}

fn answer(request: Request, fleet: &Fleet) {
    let (status, kind, body) = match (request.method(), request.url().split('?').next()) {
        (Method::Get | Method::Head, Some("/metrics")) => {
            (200, "text/plain; version=0.0.4", metrics::encode(fleet))
        }
        (Method::Get | Method::Head, Some("/")) => (200, "text/html", page::draw(fleet)),
        (Method::Get | Method::Head, _) => {
            (404, "text/plain", "There are / and /metrics.\n".into())
        }
        _ => (405, "text/plain", "Only GET is served.\n".into()),
    };
    let header = |name: &str, value: &str| Header::from_bytes(name, value).expect("it is ASCII");
    let response = Response::from_data(body)
        .with_status_code(status)
        .with_chunked_threshold(usize::MAX)
        .with_header(header("Content-Type", &format!("{kind}; charset=utf-8")))
        .with_header(header(
            "Content-Security-Policy",
            "default-src 'none'; style-src 'unsafe-inline'",
        ));
    // A client that has gone needs no answer.
    _ = request.respond(response);
}
