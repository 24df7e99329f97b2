//! Showing a scenario's times, whether it lasts a second or a month.

use std::time::Duration;

#[derive(Debug, Clone, Copy)]
pub struct Unit {
    pub name: &'static str,
    seconds: f64,
    decimals: usize,
}

impl Unit {
    pub fn for_length(length: Duration) -> Self {
        let (name, seconds, decimals) = match length.as_secs() {
            ..7200 => ("seconds", 1.0, 4),
            7200..172_800 => ("hours", 3600.0, 3),
            _ => ("days", 86_400.0, 2),
        };
        Self { name, seconds, decimals }
    }

    pub fn count(self, seconds: f64) -> f64 {
        seconds / self.seconds
    }

    pub fn show(self, seconds: f64) -> String {
        format!("{:.*}", self.decimals, self.count(seconds))
    }
}
