//! Clients that neither copy nor decrypt what they move, so that one core is enough for 10 Gbit/s of them.

use std::fs::File;
use std::io::Write;
use std::net::{Ipv4Addr, Shutdown, SocketAddr, TcpStream};
use std::os::fd::AsRawFd;
use std::sync::{Arc, Barrier};
use std::time::Duration;

use anyhow::Result;
use nix::sys::sendfile::sendfile;
use nix::sys::socket::{MsgFlags, recv};
use rustls::crypto::aws_lc_rs;
use rustls::{ClientConfig, ClientConnection, RootCertStore};
use rustls_pki_types::CertificateDer;
use rustls_pki_types::pem::PemObject;
use socket2::{Domain, SockRef, Socket, Type};

use crate::servers::{ADDRESS, FILE_BYTES, Server};

/// Downloads are asked for all at once, so that no reply need be parsed.
const REQUESTS: usize = 100;

#[derive(Clone, Copy, PartialEq, strum::Display)]
pub enum Load {
    Download,
    #[strum(to_string = "TLS download")]
    TlsDownload,
    Upload,
}

pub struct Transfers {
    /// Each with the requests that it is to send.
    sockets: Vec<(TcpStream, Vec<u8>)>,
    upload: Option<File>,
}

impl Transfers {
    /// Opens a connection from each of the addresses.
    pub fn connect(server: &Server, load: Load, sources: impl IntoIterator<Item = Ipv4Addr>) -> Result<Self> {
        let tls = (load == Load::TlsDownload).then(|| tls_config(server)).transpose()?;
        let requests = match load {
            Load::Upload => format!("POST /api/v1/upload HTTP/1.1\r\nHost: a\r\nContent-Length: {FILE_BYTES}\r\n\r\n"),
            _ => format!("GET /{FILE_BYTES} HTTP/1.1\r\nHost: a\r\n\r\n").repeat(REQUESTS),
        };
        let open = |source| {
            let socket = Socket::new(Domain::IPV4, Type::STREAM, None)?;
            socket.bind(&SocketAddr::from((source, 0)).into())?;
            socket.connect(
                &SocketAddr::from((ADDRESS, if tls.is_some() { server.tls_port } else { server.port })).into(),
            )?;
            let mut socket = TcpStream::from(socket);
            let Some(tls) = &tls else { return Ok((socket, requests.clone().into_bytes())) };
            let (mut session, mut records) = (ClientConnection::new(tls.clone(), "localhost".try_into()?)?, Vec::new());
            session.complete_io(&mut socket)?;
            session.writer().write_all(requests.as_bytes())?;
            while session.wants_write() {
                session.write_tls(&mut records)?;
            }
            Ok((socket, records))
        };
        let upload = (load == Load::Upload).then(|| File::open(&server.file)).transpose()?;
        Ok(Self { sockets: sources.into_iter().map(open).collect::<Result<_>>()?, upload })
    }

    /// Keeps every connection busy while `task` runs, and then resets it.
    pub fn beside<T>(self, task: impl FnOnce() -> Result<T>) -> Result<T> {
        let start = Barrier::new(self.sockets.len() + 1);
        let transfer = &|(socket, requests): &(TcpStream, Vec<u8>)| {
            start.wait();
            match &self.upload {
                Some(file) => upload(socket, requests, file),
                None => download(socket, requests),
            }
        };
        std::thread::scope(|scope| {
            let threads: Vec<_> = self.sockets.iter().map(|each| scope.spawn(move || transfer(each))).collect();
            start.wait();
            let outcome = task();
            let ended_early = threads.iter().any(|thread| thread.is_finished());
            for (socket, _) in &self.sockets {
                let _ = SockRef::from(socket).set_linger(Some(Duration::ZERO));
                let _ = socket.shutdown(Shutdown::Both);
            }
            anyhow::ensure!(!ended_early, "a transfer ended early");
            outcome
        })
    }
}

fn tls_config(server: &Server) -> Result<Arc<ClientConfig>> {
    let mut roots = RootCertStore::empty();
    roots.add(CertificateDer::from_pem_file(&server.certificate)?)?;
    let cipher_suites = vec![aws_lc_rs::cipher_suite::TLS13_AES_128_GCM_SHA256];
    let provider = rustls::crypto::CryptoProvider { cipher_suites, ..aws_lc_rs::default_provider() };
    let builder =
        ClientConfig::builder_with_provider(provider.into()).with_protocol_versions(&[&rustls::version::TLS13])?;
    Ok(builder.with_root_certificates(roots).with_no_client_auth().into())
}

fn download(mut socket: &TcpStream, requests: &[u8]) -> Result<()> {
    socket.write_all(requests)?;
    let mut untouched = vec![0; 4 << 20];
    while recv(socket.as_raw_fd(), &mut untouched, MsgFlags::MSG_TRUNC)? > 0 {}
    Ok(())
}

/// The few short replies stay unread.
fn upload(mut socket: &TcpStream, head: &[u8], file: &File) -> Result<()> {
    loop {
        socket.write_all(head)?;
        let mut offset = 0;
        while let left @ 1.. = FILE_BYTES as usize - offset as usize {
            sendfile(socket, file, Some(&mut offset), left)?;
        }
    }
}
