use std::future::poll_fn;
use std::io;
use std::pin::pin;
use std::sync::Arc;
use std::task::{Poll, ready};

use axum::body::Body;
use hyper::body::Incoming;
use hyper::service::service_fn;
use hyper_util::rt::{TokioExecutor, TokioIo};

use super::multiplexed;
use super::send_queue::{Carrier, SendQueue};
use crate::net::{Acceptor, Connection, MAX_HEAD_BYTES, MAX_STREAMS, SmallFrames, UPLOAD_WINDOW, is_local_relay};

/// The largest frame that we accept, with large buffers and without. A frame is collected whole.
const LARGE_FRAME_BYTES: u32 = 256 << 10;
const SMALL_FRAME_BYTES: u32 = 16 << 10;
/// How far a reply may run ahead of the socket.
const SEND_AHEAD_BYTES: usize = 64 << 10;

pub async fn serve(acceptor: &Acceptor, mut carrier: impl Carrier, connection: Arc<Connection>) -> io::Result<()> {
    let _charge = multiplexed::charge_for(&connection).map_err(io::Error::other)?;
    // Judged by the client's first bytes. While a request waited for the answer, its body would pile up in memory.
    is_local_relay(&connection).await;
    let largest_frame = if carrier.stream().enlarge_buffers() { LARGE_FRAME_BYTES } else { SMALL_FRAME_BYTES };
    let queue = SendQueue::new(carrier);
    let service = service_fn(|request: http::Request<Incoming>| {
        let (frame_bytes, handler, connection) = (queue.frame_bytes(), acceptor.handler.clone(), connection.clone());
        async move {
            let reply = multiplexed::dispatch(&*handler, &connection, request.map(Body::new)).await;
            reply.map(|response| response.map(|body| SmallFrames::new(body, move || frame_bytes.get())))
        }
    });
    let mut served = pin!(
        hyper::server::conn::http2::Builder::new(TokioExecutor::new())
            .initial_stream_window_size(UPLOAD_WINDOW)
            .initial_connection_window_size(UPLOAD_WINDOW)
            .max_frame_size(largest_frame)
            .max_send_buf_size(SEND_AHEAD_BYTES)
            .max_concurrent_streams(MAX_STREAMS)
            .max_header_list_size(MAX_HEAD_BYTES as u32)
            .serve_connection(TokioIo::new(queue.clone()), service)
    );
    let served_and_drained = poll_fn(|context| {
        if let Poll::Ready(outcome) = served.as_mut().poll(context) {
            return Poll::Ready(outcome.map_err(io::Error::other));
        }
        ready!(queue.poll_drain(context))?;
        Poll::Pending
    });
    connection.unless_stalled(acceptor.stall_timeout, served_and_drained).await?
}
