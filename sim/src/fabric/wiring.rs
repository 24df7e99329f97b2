//! Which port leads where. They are numbered in four blocks: the nodes' own and the ToRs' downlinks
//! by node, the uplinks by rack and then spine, and the spines' ports in the same order.

use fastrand::Rng;

use super::{Defect, Port, Role, Settings, Topology};

impl Topology {
    /// Of one ToR.
    pub fn uplinks(&self) -> usize {
        self.spines * self.links_per_spine
    }

    /// The nodes in the fullest rack.
    pub fn fullest_rack(&self) -> usize {
        let nodes_in = |rack| self.racks.iter().filter(|&&other| other == rack).count();
        (0..self.rack_count).map(nodes_in).max().unwrap_or(0)
    }

    pub(super) fn widest_switch(&self) -> usize {
        (self.fullest_rack() + self.uplinks()).max(self.rack_count * self.links_per_spine)
    }

    pub(super) fn wire(&self, settings: &Settings, rng: &mut Rng) -> Vec<Port> {
        let (nodes, links) = (self.racks.len(), self.rack_count * self.uplinks());
        let mut ports = Vec::new();
        let mut add = |role, switch, peer, gbps| {
            let delay = settings.delay.mul_f64(0.9 + 0.2 * rng.f64());
            ports.push(Port::new(role, switch, peer, gbps, delay));
        };
        (0..nodes).for_each(|node| add(Role::Nic, node, nodes + node, self.node_gbps));
        (0..nodes).for_each(|node| add(Role::Downlink, self.racks[node], node, self.node_gbps));
        for link in 0..links {
            add(Role::Uplink, link / self.uplinks(), 2 * nodes + links + link, self.uplink_gbps);
        }
        for link in 0..links {
            let spine = link % self.uplinks() / self.links_per_spine;
            add(Role::Spine, spine, 2 * nodes + link, self.uplink_gbps);
        }
        if let Some(Defect::Corruption(role, chance)) = settings.defect
            && let Some(port) = ports.iter_mut().find(|port| port.role == role)
        {
            port.corruption = chance;
        }
        ports
    }

    /// The first of the ports by which a frame may leave a switch, and how many there are.
    pub(super) fn ways_out(&self, entry: Role, switch: usize, to: usize) -> (usize, usize) {
        let (nodes, rack) = (self.racks.len(), self.racks[to]);
        match entry {
            Role::Spine => {
                let first_of_rack = 2 * nodes + (self.rack_count + rack) * self.uplinks();
                (first_of_rack + switch * self.links_per_spine, self.links_per_spine)
            }
            _ if rack == switch => (nodes + to, 1),
            _ => (2 * nodes + switch * self.uplinks(), self.uplinks()),
        }
    }
}
