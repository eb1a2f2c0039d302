//! The two charts of Cozystack that the profiles stand in for.

/// One of the two built-in charts: that of a whole cluster, or that of one pool.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BuiltInChart {
    Cluster,
    Pool,
}

impl BuiltInChart {
    pub fn name(self) -> &'static str {
        match self {
            Self::Cluster => "kubernetes",
            Self::Pool => "kubernetes-nodes",
        }
    }

    /// The chart that a name, or the last part of a path or reference, stands for.
    pub fn named(name: &str) -> Option<Self> {
        let last = name.trim_end_matches('/').rsplit('/').next()?;
        [Self::Cluster, Self::Pool].into_iter().find(|chart| chart.name() == last)
    }
}
