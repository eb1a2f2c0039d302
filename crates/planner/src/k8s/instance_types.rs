//! The instance types that Cozystack installs, so that no cluster is needed to size a pool.

/// A size's name, its CPUs, and its memory.
type StockSize = (&'static str, u32, &'static str);

const SMALL: &[StockSize] = &[("micro", 1, "1Gi"), ("small", 1, "2Gi"), ("medium", 1, "4Gi"), ("large", 2, "8Gi")];
const LARGE: &[StockSize] =
    &[("xlarge", 4, "16Gi"), ("2xlarge", 8, "32Gi"), ("4xlarge", 16, "64Gi"), ("8xlarge", 32, "128Gi")];
const NANO: &[StockSize] = &[("nano", 1, "512Mi")];
const DOUBLE_MEDIUM: &[StockSize] = &[("2xmedium", 2, "4Gi")];
const COMPUTE: &[StockSize] = &[
    ("medium", 1, "2Gi"),
    ("large", 2, "4Gi"),
    ("xlarge", 4, "8Gi"),
    ("2xlarge", 8, "16Gi"),
    ("4xlarge", 16, "32Gi"),
    ("8xlarge", 32, "64Gi"),
];
const MEMORY: &[StockSize] = &[
    ("large", 2, "16Gi"),
    ("xlarge", 4, "32Gi"),
    ("2xlarge", 8, "64Gi"),
    ("4xlarge", 16, "128Gi"),
    ("8xlarge", 32, "256Gi"),
];
const NETWORK: &[StockSize] = &[
    ("medium", 4, "4Gi"),
    ("large", 4, "8Gi"),
    ("xlarge", 8, "16Gi"),
    ("2xlarge", 16, "32Gi"),
    ("4xlarge", 32, "64Gi"),
    ("8xlarge", 64, "128Gi"),
];

/// A series' name, its sizes, and the endings that they come with (`1gi` is for 1Gi huge pages).
type StockSeries = (&'static str, &'static [&'static [StockSize]], &'static [&'static str]);

const SERIES: &[StockSeries] = &[
    ("u1", &[NANO, SMALL, DOUBLE_MEDIUM, LARGE], &[""]),
    ("d1", &[NANO, SMALL, DOUBLE_MEDIUM, LARGE], &[""]),
    ("o1", &[NANO, SMALL, LARGE], &[""]),
    ("rt1", &[SMALL, LARGE], &[""]),
    ("gn1", &[LARGE], &[""]),
    ("n1", &[NETWORK], &[""]),
    ("cx1", &[COMPUTE], &["", "1gi"]),
    ("m1", &[MEMORY], &["", "1gi"]),
];

/// The CPUs and memory of a stock type.
pub fn find(name: &str) -> Option<(u32, &'static str)> {
    let (series, size) = name.split_once('.')?;
    let (_, sizes, endings) = SERIES.iter().find(|(known, ..)| *known == series)?;
    let fits = |known: &str| size.strip_prefix(known).is_some_and(|rest| endings.contains(&rest));
    let (_, cpus, memory) = sizes.iter().copied().flatten().find(|(known, ..)| fits(known))?;
    Some((*cpus, memory))
}

pub fn names() -> Vec<String> {
    let mut names = Vec::new();
    for (series, sizes, endings) in SERIES {
        for (size, ..) in sizes.iter().copied().flatten() {
            names.extend(endings.iter().map(|ending| format!("{series}.{size}{ending}")));
        }
    }
    names
}
