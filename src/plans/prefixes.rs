//! A table of networks, in which the longest prefix wins.

use std::collections::{BTreeSet, HashMap};
use std::net::IpAddr;

use ipnet::IpNet;

/// Each network leads to a place in some list.
#[derive(Default)]
pub struct Prefixes {
    places: HashMap<IpNet, usize>,
    lengths: BTreeSet<u8>,
}

impl Prefixes {
    /// Gives the place that the network had before.
    pub fn insert(&mut self, network: IpNet, place: usize) -> Option<usize> {
        self.lengths.insert(network.prefix_len());
        self.places.insert(network, place)
    }

    /// The length of the prefix, and its place.
    pub fn longest(&self, address: IpAddr) -> Option<(u8, usize)> {
        self.lengths.iter().rev().find_map(|&length| {
            let network = IpNet::new(address.to_canonical(), length).ok()?.trunc();
            Some((length, *self.places.get(&network)?))
        })
    }
}

#[cfg(test)]
mod tests {
    use std::net::Ipv4Addr;

    use super::*;

    #[test]
    fn it_agrees_with_a_search_of_every_network() {
        let mut random = fastrand::Rng::with_seed(5);
        let mut address = || IpAddr::from(Ipv4Addr::from_bits(0x6440_0000 + random.u32(..4096)));
        let networks: Vec<_> = (0..200).map(|n| IpNet::new(address(), 22 + n % 11).unwrap().trunc()).collect();
        let mut prefixes = Prefixes::default();
        networks.iter().enumerate().for_each(|(place, network)| _ = prefixes.insert(*network, place));
        for client in (0..2000).map(|_| address()) {
            let wanted = networks.iter().filter(|network| network.contains(&client)).max_by_key(|n| n.prefix_len());
            assert_eq!(prefixes.longest(client).map(|(_, place)| &networks[place]), wanted);
        }
    }
}
