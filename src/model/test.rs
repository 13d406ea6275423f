//! Starting a test and following it.

use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};

use super::packets::{Invitation, PacketPlan, Transport};
use super::result::{Direction, Kind};
pub use speedd_method::{Failure, Live, Outline, Phase, Report, Step};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS, utoipa::ToSchema))]
#[serde(default)]
pub struct NewTest {
    /// What the test consists of.
    pub kind: Kind,
    /// The same as the kind `long`.
    pub long: bool,
    /// Use one load connection in place of four.
    pub single: bool,
    /// Test this direction alone.
    pub only: Option<Direction>,
    /// A label for the result, of at most 128 characters.
    #[cfg_attr(test, schema(max_length = 128))]
    pub reference: Option<String>,
    /// The token in a link from the help desk, which names a subscriber and a plan.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subscriber: Option<String>,
    /// The client's name, of at most 32 letters, digits and dashes.
    #[cfg_attr(test, schema(pattern = "^[A-Za-z0-9-]{1,32}$"))]
    pub tool: Option<String>,
    /// The length of a stability test: at most 600, and 60 if unset.
    #[cfg_attr(test, schema(minimum = 1, maximum = 600))]
    pub seconds: Option<u32>,
    /// How the client sends UDP packets beside the test, if it does.
    pub packets: Option<Transport>,
    /// Do not store the result.
    pub unstored: bool,
    /// Also work out the rates for a router's shaper, or check them.
    #[serde(skip_serializing_if = "Option::is_none", deserialize_with = "object")]
    pub shaping: Option<speedd_method::ShapingRequest>,
    /// What the last test showed of the download and the upload, if the line is steady. A load that shows the same ends
    /// early. It counts only with `unstored`.
    #[cfg_attr(test, ts(skip), schema(value_type = Vec<Option<speedd_method::Expected>>, min_items = 2, max_items = 2))]
    pub expected: [Option<speedd_method::Expected>; 2],
}

/// serde would also take a list for a struct, even an empty one if each field has a default.
fn object<'de, D: Deserializer<'de>, T: DeserializeOwned>(deserializer: D) -> Result<Option<T>, D::Error> {
    let fields = Option::<Map<String, Value>>::deserialize(deserializer)?;
    fields.map(|fields| T::deserialize(Value::Object(fields)).map_err(D::Error::custom)).transpose()
}

/// Where a test stands. It has either a `position` or a `step`.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS, utoipa::ToSchema))]
pub struct TestState {
    /// Whoever knows it can steer the test. The result gets another id.
    pub id: String,
    /// The place in the queue; 1 is next.
    pub position: Option<u32>,
    /// Seconds since the test left the queue. Of two replies, the later one holds.
    pub t: f64,
    pub step: Option<Step>,
    pub live: Option<Live>,
    /// For a client that sends packets.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub packets: Option<PacketPlan>,
    /// Only in the first reply with a `step`, and if the server has a UDP port.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub invitation: Option<Invitation>,
    /// Only in the first reply with a `step`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub outline: Option<Outline>,
}

/// The reply to an upload, sent after its last byte.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[cfg_attr(test, derive(utoipa::ToSchema))]
pub struct Uploaded {
    pub bytes: u64,
}
