//! Who owns each field of a live object under server-side apply.

use poolctl_base::yaml::{FieldPath, Node, Segment};

use crate::k8s::Object;

/// The managers under which deployers apply, each with whether it takes a field from another manager by force.
const DEPLOYERS: [(&str, bool); 5] =
    [("helm", false), ("kubectl", false), ("helm-controller", true), (FLUX, true), ("argocd-controller", true)];
const FLUX: &str = "kustomize-controller";

/// Stands for a field's value in a tree of owned fields.
const OWNED: &str = "owned";

/// The field managers of an object that a deployer applies on the server's side.
pub struct Managers<'a> {
    live: &'a Object,
    /// The deployer's name as a manager.
    pub applier: &'a str,
    forces: bool,
}

fn entries(live: &Object) -> &[Node] {
    live.at("metadata.managedFields").items()
}

impl<'a> Managers<'a> {
    /// None unless exactly one deployer has applied `live` in that way, as it is then not known who applies next.
    pub fn of(live: &'a Object) -> Option<Self> {
        let has_applied = |name: &str| {
            entries(live)
                .iter()
                .any(|entry| entry.get("manager").text() == name && entry.get("operation").text() == "Apply")
        };
        let appliers: Vec<_> = DEPLOYERS.into_iter().filter(|(name, _)| has_applied(name)).collect();
        let [(applier, forces)] = appliers[..] else { return None };
        Some(Self { live, applier, forces })
    }

    /// Whether Helm has written `live` without server-side apply, as Helm 3 does.
    pub fn is_patched_by_helm(live: &Object) -> bool {
        Managers::of(live).is_none()
            && entries(live).iter().any(|entry| entry.get("manager").text().starts_with("helm"))
    }

    /// Flux takes over what was set with kubectl, and so removes it.
    fn is_own(&self, entry: &Node) -> bool {
        let name = entry.get("manager").text();
        name == self.applier || (self.applier == FLUX && name.starts_with("kubectl"))
    }

    /// What the deployer owns, as the meaning of an object, once for each of its entries.
    pub(super) fn applied(&self) -> Vec<Node> {
        let own = entries(self.live).iter().filter(|entry| self.is_own(entry));
        own.map(|entry| self.owned_by(entry, &OWNED.into())).collect()
    }

    /// The manager that keeps the deployer from changing the field at `path`.
    pub fn conflict(&self, path: &FieldPath) -> Option<&'a str> {
        if self.forces {
            return None;
        }
        // A list that is not merged by keys has one owner.
        let keys = path.segments().iter().take_while(|step| matches!(step, Segment::Key(_))).count();
        let field = FieldPath::from(&path.segments()[..keys]);
        let mut others = entries(self.live).iter().filter(|entry| !self.is_own(entry));
        let owner = others.find(|entry| field.get(&self.owned_by(entry, &Node::default())).text() == OWNED)?;
        Some(owner.get("manager").text())
    }

    /// The fields of one entry, which are in the API version that its manager wrote in.
    fn owned_by(&self, entry: &Node, shared_list: &Node) -> Node {
        let mut data = field_tree(entry.get("fieldsV1"), shared_list);
        data.set("apiVersion", entry.get("apiVersion").clone());
        data.set("kind", self.live.kind.as_str());
        super::of(&Object::parsed(data, ""))
    }
}

/// The tree of a `fieldsV1`. A list of which it has some items becomes `shared_list`.
fn field_tree(fields: &Node, shared_list: &Node) -> Node {
    if fields.is_empty() {
        return OWNED.into();
    }
    if has_items(fields) {
        return shared_list.clone();
    }
    let named =
        fields.entries().filter_map(|(key, child)| Some((key.strip_prefix("f:")?, field_tree(child, shared_list))));
    Node::from_entries(named)
}

/// Takes out of an object's `managedFields` the keys of list items, which may hold secrets and are not read.
pub fn without_item_keys(object: Object) -> Object {
    if entries(&object).is_empty() {
        return object;
    }
    let mut data = object.data().clone();
    data.entry_at("metadata.managedFields").walk_mut(&mut |fields| {
        if has_items(fields) {
            *fields = Node::from_entries([("k:", Node::map())]);
        }
    });
    Object::parsed(data, "")
}

fn has_items(fields: &Node) -> bool {
    fields.entries().any(|(key, _)| key.starts_with("k:") || key.starts_with("v:"))
}
