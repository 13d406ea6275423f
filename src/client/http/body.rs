use bytes::Bytes;
use http_body_util::{BodyExt, Empty, Full, combinators::UnsyncBoxBody};

/// The body of a request or of a reply.
pub type Body = UnsyncBoxBody<Bytes, anyhow::Error>;

pub fn empty() -> Body {
    stream(Empty::new())
}

pub fn full(bytes: impl Into<Bytes>) -> Body {
    stream(Full::new(bytes.into()))
}

pub fn stream<B>(body: B) -> Body
where
    B: http_body::Body<Data = Bytes, Error: Into<anyhow::Error>> + Send + 'static,
{
    body.map_err(Into::into).boxed_unsync()
}
