//! Copying and comparing endpoints, for the model check.

use core::hash::{Hash, Hasher};

use super::Endpoint;

impl Clone for Endpoint {
    fn clone(&self) -> Self {
        Self {
            table: self.table.clone(),
            cx: self.cx.clone(),
            framing: self.framing.clone(),
            ..*self
        }
    }
}

impl Hash for Endpoint {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.table.links().for_each(|link| link.fingerprint(&self.cx, hasher));
        self.table.claims().for_each(|claim| claim.opening.hash(hasher));
        self.cx.entropy.hash(hasher);
    }
}
