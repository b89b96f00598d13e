//! The answer to "does the agent read this file?".

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    /// It is used from the start.
    Read,
    NotRead,
    /// It is used only once something calls for it.
    OnDemand,
    /// The agent may well use it, in a way that whyconf does not predict.
    NotModelled,
}

impl Reading {
    /// `None` where neither yes nor no would be true.
    pub fn is_read(self) -> Option<bool> {
        match self {
            Self::Read => Some(true),
            Self::NotRead => Some(false),
            Self::OnDemand | Self::NotModelled => None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct FileUse {
    pub reading: Reading,
    /// Whole sentences. Empty if the file's layers or items say it all.
    pub reason: String,
}

impl FileUse {
    /// For a file that lies in the folder of a skill which is in use.
    pub fn part_of_skill(name: &str) -> Self {
        let reason = format!(
            "It belongs to the skill {name}. The model may read or run it once it uses that skill."
        );
        Self::new(Reading::OnDemand, reason)
    }

    pub fn new(reading: Reading, reason: impl Into<String>) -> Self {
        Self {
            reading,
            reason: reason.into(),
        }
    }
}
