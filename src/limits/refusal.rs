//! Why a test may not start, and when to ask again.

use http::StatusCode;
use jiff::Timestamp;
use jiff::tz::TimeZone;

/// Longer than the pause after which a refused client is judged anew.
const RETRY_WHEN_BUSY: u64 = 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, thiserror::Error, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Reason {
    #[error("The server is busy with other tests.")]
    ServerBusy,
    #[error("The place in the queue was given up, as the client went silent.")]
    QueueExpired,
    #[error("This address has too many tests under way.")]
    ClientBusy,
    #[error("The server has used its data budget for today.")]
    #[strum(serialize = "server_budget")]
    DailyBudget,
    #[error("The server has used its data budget for this month.")]
    #[strum(serialize = "server_budget")]
    MonthlyBudget,
    #[error("This address has used its data budget for today.")]
    ClientBudget,
}

impl Reason {
    pub(super) fn seconds_to_wait(self, now: Timestamp) -> u64 {
        let today = TimeZone::UTC.to_datetime(now).date();
        let last_day = match self {
            Self::ServerBusy | Self::QueueExpired | Self::ClientBusy => return RETRY_WHEN_BUSY,
            Self::DailyBudget | Self::ClientBudget => today.day(),
            Self::MonthlyBudget => today.days_in_month(),
        };
        let days = i64::from(last_day - today.day()) + 1;
        (days * 86_400 - now.as_second().rem_euclid(86_400)).unsigned_abs()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("{reason}")]
pub struct Refusal {
    pub(super) reason: Reason,
    repeats: u32,
}

impl Refusal {
    pub(super) fn new(reason: Reason) -> Self {
        Self { reason, repeats: 0 }
    }

    pub(super) fn repeat(&mut self) -> Self {
        self.repeats = self.repeats.saturating_add(1);
        *self
    }

    /// How often this client's test was refused before.
    pub fn repeats(&self) -> u32 {
        self.repeats
    }

    pub fn code(&self) -> &'static str {
        self.reason.into()
    }

    pub fn status(&self) -> StatusCode {
        match self.reason {
            Reason::ClientBusy | Reason::ClientBudget => StatusCode::TOO_MANY_REQUESTS,
            _ => StatusCode::SERVICE_UNAVAILABLE,
        }
    }

    /// Seconds until asking again makes sense.
    pub fn retry_after(&self) -> u64 {
        self.reason.seconds_to_wait(Timestamp::now())
    }
}
