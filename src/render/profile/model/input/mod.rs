//! Every values key, declared once. Reading, the JSON Schema, the reference page and `split`
//! all follow these declarations, so none of them can miss a field.

pub mod cluster;
pub mod group;
pub mod kubeadm;
pub mod scalars;
pub mod shared;

use std::collections::BTreeMap;

use poolctl_base::yaml::Node;

use super::reader::{At, Field, Gate, Place, Read, Reader, Shape};
use crate::render::profile::BuiltInChart;
use crate::render::profile::catalog::KeySet;

pub const ALL: Gate = Gate::ALL;
pub const COZYSTACK: Gate = Gate::of(KeySet::Cozystack);
pub const TALOS: Gate = Gate::of(KeySet::Talos);
pub const CONTAINER_DISK: Gate = Gate::of(KeySet::ContainerDisk);
pub const CAPI: Gate = Gate::of(KeySet::Capi);
pub const HEALTH_CHECK: Gate = Gate::of(KeySet::HealthCheck);

/// Declares a map with known keys. Each line is `"key" field: Type = GATE`, and its doc comment is
/// what the manual and editors show. After `passing` comes a test for other keys that may stand there.
macro_rules! section {
    (
        $(#[$meta:meta])*
        pub struct $name:ident $(passing $passes:path)? {
            $($(#[doc = $about:literal])+ $key:literal $field:ident: $type:ty = $gate:expr,)*
        }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Debug, Default, serde::Serialize)]
        pub struct $name {
            $($(#[doc = $about])+ pub $field: Option<$crate::render::profile::model::reader::At<$type>>,)*
        }

        const _: () = {
            use $crate::render::profile::model::reader::{Field, Place, Read, Reader, Shape};
            use poolctl_base::yaml::Node;

            const PASSES: &[fn(&str) -> bool] = &[$($passes,)? |_| false];

            impl $name {
                pub const FIELDS: &[Field] = &[$(Field {
                    key: $key,
                    about: concat!($($about),+),
                    gate: $gate,
                    shape: <$type as Read>::shape,
                },)*];

                /// Reads these fields of a map that may hold others too.
                pub fn pick(node: &Node, place: &Place, reader: &mut Reader<'_>) -> Self {
                    Self { $($field: reader.field(node, place, $key, $gate),)* }
                }
            }

            impl Read for $name {
                fn read(node: &Node, place: &Place, reader: &mut Reader<'_>) -> Option<Self> {
                    if node.as_map().is_none() {
                        return reader.mismatch(node, place, "map");
                    }
                    reader.warn_unknown(node, place, &[Self::FIELDS], PASSES[0]);
                    Some(Self::pick(node, place, reader))
                }

                fn shape() -> Shape {
                    Shape::Section { fields: Self::FIELDS, open: PASSES[0]("") }
                }
            }
        };
    };
}
pub(crate) use section;

/// The fields at the top level of a chart's values.
pub fn top_level(chart: BuiltInChart) -> Vec<&'static [Field]> {
    match chart {
        BuiltInChart::Cluster => vec![cluster::ClusterOnly::FIELDS, shared::Shared::FIELDS, shared::Own::FIELDS],
        BuiltInChart::Pool => {
            vec![shared::PoolOnly::FIELDS, group::Group::FIELDS, shared::Shared::FIELDS, shared::Own::FIELDS]
        }
    }
}

/// For a section that other programs read too.
pub fn any_key(_: &str) -> bool {
    true
}

pub type List<T> = Vec<At<T>>;

impl<T: Read> Read for List<T> {
    fn read(node: &Node, place: &Place, reader: &mut Reader<'_>) -> Option<Self> {
        let items = node.as_list().or_else(|| reader.mismatch(node, place, "list"))?;
        let read = |(index, item)| reader.read(item, place.item(index, item));
        Some(items.iter().enumerate().filter_map(read).collect())
    }

    fn shape() -> Shape {
        Shape::List(T::shape)
    }
}

/// Sorted bytewise, as Helm's `range` is. A null entry is absent.
pub type Table<T> = BTreeMap<String, At<T>>;

impl<T: Read> Read for Table<T> {
    fn read(node: &Node, place: &Place, reader: &mut Reader<'_>) -> Option<Self> {
        node.as_map().or_else(|| reader.mismatch(node, place, "map"))?;
        let read = |(key, item): (&str, &Node)| Some((key.to_owned(), reader.read(item, place.child(key, item))?));
        Some(node.entries().filter(|(_, item)| !item.is_null()).filter_map(read).collect())
    }

    fn shape() -> Shape {
        Shape::Map(T::shape)
    }
}

/// Anything, passed on as it is.
impl Read for Node {
    fn read(node: &Node, _: &Place, _: &mut Reader<'_>) -> Option<Self> {
        Some(node.clone())
    }

    fn shape() -> Shape {
        Shape::Any
    }
}

/// The items of a list that may be absent.
pub fn items<T>(list: &Option<At<List<T>>>) -> &[At<T>] {
    list.as_ref().map_or(&[], |list| list)
}

/// The entries of a map that may be absent.
pub fn entries<T>(table: &Option<At<Table<T>>>) -> impl Iterator<Item = (&String, &At<T>)> {
    table.iter().flat_map(|table| table.iter())
}

/// A string that may be absent; an empty one counts as absent, as it does in the chart.
pub fn filled<T: AsRef<str>>(text: &Option<At<T>>) -> Option<&str> {
    text.as_ref().map(|text| text.value.as_ref()).filter(|text| !text.is_empty())
}
