//! An HTTP proxy to the hosts that the user has approved, and to no others.

use std::fmt;
use std::io;
use std::net::IpAddr;
use std::str::FromStr;

use axum::body::Body;
use axum::http::{HeaderValue, Method, StatusCode, Uri, header};
use axum::response::Response;
use hyper_util::rt::TokioIo;
use taskwright_model::{Error, Result};
use tokio::net::TcpStream;
use url::Host;

use super::Shared;
use crate::net::{self, HttpRequest, lock};

/// `name`, for ports 80 and 443, or `name:port`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AllowedHost {
    name: Host,
    port: Option<u16>,
}

impl FromStr for AllowedHost {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim();
        let parse = || {
            let (name, port) = match text.rsplit_once(':').filter(|_| !text.ends_with(']')) {
                Some((name, port)) => (name, Some(port.parse().ok()?)),
                None => (text, None),
            };
            Some(Self { name: Host::parse(name.trim_end_matches('.')).ok().filter(|_| !name.contains('*'))?, port })
        };
        parse().ok_or_else(|| {
            Error::invalid(format!("`{text}` is not a host"))
                .hint("Write one name, such as api.example.com or api.example.com:8443, with no scheme, path or `*`.")
        })
    }
}

impl fmt::Display for AllowedHost {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}{}", self.name, self.port.map(|port| format!(":{port}")).unwrap_or_default())
    }
}

impl AllowedHost {
    fn admits(&self, name: &Host, port: u16) -> bool {
        self.name == *name && self.port.map_or(matches!(port, 80 | 443), |own| own == port)
    }

    /// Whoever owns a name can point it at this machine or its link, which is not what the user approved.
    fn may_resolve_to(&self, address: IpAddr) -> bool {
        let is_near = match address.to_canonical() {
            IpAddr::V4(address) => address.is_loopback() || address.is_link_local() || address.is_unspecified(),
            IpAddr::V6(address) => address.is_loopback() || address.is_unicast_link_local() || address.is_unspecified(),
        };
        !is_near || !matches!(&self.name, Host::Domain(name) if name != "localhost")
    }

    async fn connect(&self, port: u16) -> io::Result<TcpStream> {
        let addresses = tokio::net::lookup_host(format!("{}:{port}", self.name)).await?;
        let addresses: Vec<_> = addresses.filter(|address| self.may_resolve_to(address.ip())).collect();
        tokio::time::timeout(net::CONNECT_TIMEOUT, TcpStream::connect(&*addresses)).await?
    }
}

pub async fn proxy(shared: &Shared, request: HttpRequest) -> Response {
    let is_tunnel = request.method() == Method::CONNECT;
    let name = request.uri().host().unwrap_or_default().trim_end_matches('.').to_owned();
    let port = request.uri().port_u16().unwrap_or(if is_tunnel { 443 } else { 80 });
    let allowed = Host::parse(&name).ok().and_then(|name| shared.hosts.iter().find(|host| host.admits(&name, port)));
    let Some(host) = allowed else {
        lock(&shared.ledger).refused_host(&format!("{name}:{port}"));
        return net::refuse(StatusCode::FORBIDDEN, &format!("{name}:{port} is not one of this task's approved hosts"));
    };
    let reply = async {
        let stream = host.connect(port).await?;
        if is_tunnel { Ok(tunnel(request, stream)) } else { forward(request, stream).await.map_err(io::Error::other) }
    };
    reply.await.unwrap_or_else(|error| {
        net::refuse(StatusCode::BAD_GATEWAY, &format!("{name}:{port} could not be reached: {error}"))
    })
}

fn tunnel(request: HttpRequest, mut stream: TcpStream) -> Response {
    tokio::spawn(async move {
        if let Ok(upgraded) = hyper::upgrade::on(request).await {
            // Either side may hang up at any time.
            let _ = tokio::io::copy_bidirectional(&mut TokioIo::new(upgraded), &mut stream).await;
        }
    });
    Response::default()
}

async fn forward(mut request: HttpRequest, stream: TcpStream) -> hyper::Result<Response> {
    let target = request.uri().clone();
    *request.uri_mut() = target.path_and_query().cloned().map(Uri::from).unwrap_or_default();
    request.headers_mut().remove("proxy-connection");
    if let Some(host) = target.authority().and_then(|authority| HeaderValue::from_str(authority.as_str()).ok()) {
        request.headers_mut().insert(header::HOST, host);
    }
    let (mut sender, connection) = hyper::client::conn::http1::handshake(TokioIo::new(stream)).await?;
    tokio::spawn(connection);
    Ok(sender.send_request(request).await?.map(Body::new))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_host_is_one_name_and_its_ports() {
        let host: AllowedHost = " API.Example.com. ".parse().unwrap();
        let admits = |name, port| host.admits(&Host::parse(name).unwrap(), port);
        assert!(admits("api.example.com", 443) && admits("api.example.com", 80));
        assert!(!admits("api.example.com", 22) && !admits("example.com", 443) && !admits("x.api.example.com", 443));
        assert_eq!("[::1]:8080".parse::<AllowedHost>().unwrap().to_string(), "[::1]:8080");
        for wrong in ["", "*.example.com", "https://example.com", "example.com/v1", "example.com:http", "a b"] {
            assert!(wrong.parse::<AllowedHost>().is_err(), "{wrong}");
        }
    }

    #[test]
    fn only_a_host_that_names_this_machine_may_lead_to_it() {
        let may =
            |host: &str, address: &str| host.parse::<AllowedHost>().unwrap().may_resolve_to(address.parse().unwrap());
        assert!(may("example.com", "192.0.2.7") && may("localhost:81", "127.0.0.1") && may("127.0.0.1", "127.0.0.1"));
        assert!(
            !may("example.com", "127.0.0.1")
                && !may("example.com", "::ffff:127.0.0.1")
                && !may("example.com", "fe80::1")
        );
    }
}
