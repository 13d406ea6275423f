//! Who a client is to an ISP: a subscriber, on a plan.

mod directory;
mod link;
mod prefixes;
mod subscriber_file;

pub use directory::{Directory, Subscription};
pub use link::{Claim, LinkKey};
pub use subscriber_file::{LONGEST_ID, SubscriberList};
