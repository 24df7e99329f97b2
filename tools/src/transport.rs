//! The choices of `--transport`.

use ttpoe::Config;

/// How TTP deals with loss and congestion.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Transport {
    /// A fixed window and go-back-N, as Tesla's
    Plain,
    /// Only the missing payloads are sent again, if the peer offers that too
    Selective,
    /// Selective, with a window that follows queueing delay and ECN marks
    Adaptive,
}

impl Transport {
    /// The default settings, but for this.
    pub fn config(self) -> Config {
        let mut config = Config::default();
        self.apply(&mut config);
        config
    }

    /// Changes the settings that it stands for.
    pub fn apply(self, config: &mut Config) {
        config.selective_replay = self != Self::Plain;
        config.congestion_response = self == Self::Adaptive;
    }
}
