//! Finds what each file of a crate takes from the others.
//!
//! It parses the modules from `lib.rs` down, and resolves every path in them: in `use` trees, types, expressions and the
//! arguments of macros. Re-exports and globs are followed to the module that defines the name. Items under
//! `#[cfg(test)]` are left out. Calls of methods are not seen, since that would take types.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use proc_macro2::{TokenStream, TokenTree};
use syn::visit::{self, Visit};
use syn::{Attribute, Item, ItemMod, Meta, UseTree};

/// A file names something of its own crate.
pub struct Import {
    pub from: Place,
    pub to: Place,
    /// The path as it is written.
    pub path: String,
    /// Whether the path names a module, and no item in it.
    pub is_module: bool,
}

#[derive(Clone)]
pub struct Place {
    /// The file, from the crate's folder of sources.
    pub file: PathBuf,
    /// The top-level module that it is part of. The root of the crate has none.
    pub layer: Option<String>,
}

type Segments = Vec<String>;
type ModuleId = usize;
const ROOT: ModuleId = 0;

struct Module {
    place: Place,
    parent: Option<ModuleId>,
    children: BTreeMap<String, ModuleId>,
    names: Names,
}

#[derive(Clone, Copy)]
enum Target {
    Module(ModuleId),
    ItemOf(ModuleId),
}

/// The names that are being looked up. Globs may import each other, and `use a::a` mentions the name that it binds.
type Pending = Vec<(ModuleId, String)>;

pub struct Crate {
    sources: PathBuf,
    modules: Vec<Module>,
}

impl Crate {
    pub fn read(sources: &Path) -> Crate {
        let mut found = Crate { sources: sources.to_path_buf(), modules: Vec::new() };
        let place = Place { file: "lib.rs".into(), layer: None };
        let items = found.parse(&place.file);
        found.add(place, None, Path::new(""), &items);
        found
    }

    pub fn top_level_modules(&self) -> BTreeSet<&str> {
        self.modules[ROOT].children.keys().map(String::as_str).collect()
    }

    pub fn imports(&self) -> Vec<Import> {
        let mut imports = Vec::new();
        for (id, module) in self.modules.iter().enumerate() {
            for path in &module.names.mentioned {
                // Each prefix counts, so `a::B` uses `a` even where `a` only re-exports `B`.
                for length in 1..=path.len() {
                    let goes_on = length < path.len();
                    let (owner, is_module) = match self.resolve(id, &path[..length], goes_on, &mut Vec::new()) {
                        Some(Target::Module(owner)) => (owner, true),
                        Some(Target::ItemOf(owner)) => (owner, false),
                        None => break,
                    };
                    let to = self.modules[owner].place.clone();
                    imports.push(Import { from: module.place.clone(), to, path: path.join("::"), is_module });
                }
            }
        }
        imports
    }

    fn parse(&self, file: &Path) -> Vec<Item> {
        let path = self.sources.join(file);
        let text = std::fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        syn::parse_file(&text).unwrap_or_else(|error| panic!("{}: {error}", path.display())).items
    }

    /// Adds a module and those inside it, whose files are in `folder`.
    fn add(&mut self, place: Place, parent: Option<ModuleId>, folder: &Path, items: &[Item]) -> ModuleId {
        let id = self.modules.len();
        self.modules.push(Module { place, parent, children: BTreeMap::new(), names: Names::default() });

        for item in items {
            let (name, attributes) = heading(item);
            if attributes.iter().any(is_cfg_test) {
                continue;
            }

            if let Item::Mod(child) = item {
                self.add_child(id, folder, child);
            } else {
                let names = &mut self.modules[id].names;
                names.defined.extend(name.map(ToString::to_string));
                names.visit_item(item);
            }
        }
        id
    }

    fn add_child(&mut self, parent: ModuleId, folder: &Path, child: &ItemMod) {
        let name = child.ident.to_string();
        let folder = folder.join(&name);
        let mut place = self.modules[parent].place.clone();
        place.layer.get_or_insert(name.clone());

        let id = if let Some((_, items)) = &child.content {
            self.add(place, Some(parent), &folder, items)
        } else {
            let alone = folder.with_extension("rs");
            place.file = if self.sources.join(&alone).is_file() { alone } else { folder.join("mod.rs") };
            let items = self.parse(&place.file);
            self.add(place, Some(parent), &folder, &items)
        };
        self.modules[parent].children.insert(name, id);
    }

    /// What `path` means inside a module, or nothing if it is local or of another crate.
    ///
    /// A module and a function may share a name. It means the module if the path `goes_on` after it.
    fn resolve(&self, inside: ModuleId, path: &[String], goes_on: bool, pending: &mut Pending) -> Option<Target> {
        let mut target = Target::Module(inside);
        for (position, segment) in path.iter().enumerate() {
            let Target::Module(module) = target else { break };
            target = match segment.as_str() {
                "crate" => Target::Module(ROOT),
                "self" => target,
                "super" => Target::Module(self.modules[module].parent?),
                name => self.look_up(module, name, goes_on || position + 1 < path.len(), pending)?,
            };
        }
        Some(target)
    }

    fn look_up(&self, id: ModuleId, name: &str, goes_on: bool, pending: &mut Pending) -> Option<Target> {
        let module = &self.modules[id];
        let child = module.children.get(name).map(|&child| Target::Module(child));
        if goes_on && child.is_some() {
            return child;
        }
        if module.names.defined.contains(name) {
            return Some(Target::ItemOf(id));
        }

        let question = (id, name.to_string());
        if pending.contains(&question) {
            return child;
        }
        pending.push(question);
        let target = match module.names.imported.get(name) {
            Some(path) => self.resolve(id, path, goes_on, pending),
            None => child.or_else(|| self.look_up_in_globs(id, name, goes_on, pending)),
        };
        pending.pop();
        target
    }

    fn look_up_in_globs(&self, id: ModuleId, name: &str, goes_on: bool, pending: &mut Pending) -> Option<Target> {
        for glob in &self.modules[id].names.globs {
            if let Some(Target::Module(source)) = self.resolve(id, glob, true, pending)
                && let Some(target) = self.look_up(source, name, goes_on, pending)
            {
                return Some(target);
            }
        }
        None
    }
}

/// The name that an item defines, and its attributes.
fn heading(item: &Item) -> (Option<&syn::Ident>, &[Attribute]) {
    match item {
        Item::Const(item) => (Some(&item.ident), &item.attrs),
        Item::Enum(item) => (Some(&item.ident), &item.attrs),
        Item::Fn(item) => (Some(&item.sig.ident), &item.attrs),
        Item::Impl(item) => (None, &item.attrs),
        Item::Macro(item) => (item.ident.as_ref(), &item.attrs),
        Item::Mod(item) => (Some(&item.ident), &item.attrs),
        Item::Static(item) => (Some(&item.ident), &item.attrs),
        Item::Struct(item) => (Some(&item.ident), &item.attrs),
        Item::Trait(item) => (Some(&item.ident), &item.attrs),
        Item::Type(item) => (Some(&item.ident), &item.attrs),
        Item::Union(item) => (Some(&item.ident), &item.attrs),
        Item::Use(item) => (None, &item.attrs),
        _ => (None, &[]),
    }
}

fn is_cfg_test(attribute: &Attribute) -> bool {
    matches!(&attribute.meta, Meta::List(list) if list.path.is_ident("cfg") && list.tokens.to_string() == "test")
}

/// The names in one module. A `use` inside a function counts as one of the whole module.
#[derive(Default)]
struct Names {
    defined: BTreeSet<String>,
    imported: BTreeMap<String, Segments>,
    globs: Vec<Segments>,
    mentioned: BTreeSet<Segments>,
}

impl Names {
    fn add_use(&mut self, mut path: Segments, tree: &UseTree) {
        match tree {
            UseTree::Path(step) => {
                path.push(step.ident.to_string());
                self.add_use(path, &step.tree);
            }
            UseTree::Group(group) => {
                for tree in &group.items {
                    self.add_use(path.clone(), tree);
                }
            }
            UseTree::Glob(_) => {
                self.mentioned.insert(path.clone());
                self.globs.push(path);
            }
            UseTree::Name(leaf) => {
                let name = if leaf.ident == "self" { path[path.len() - 1].clone() } else { leaf.ident.to_string() };
                self.bind(name, path, &leaf.ident);
            }
            UseTree::Rename(leaf) => self.bind(leaf.rename.to_string(), path, &leaf.ident),
        }
    }

    fn bind(&mut self, name: String, mut path: Segments, leaf: &syn::Ident) {
        path.push(leaf.to_string());
        self.mentioned.insert(path.clone());
        self.imported.entry(name).or_insert(path);
    }

    /// The arguments of a macro are not parsed, so any names joined by `::` count as a path.
    fn add_tokens(&mut self, tokens: TokenStream) {
        let mut paths: Vec<Segments> = Vec::new();
        let mut punctuation = String::new();
        for token in tokens {
            match token {
                TokenTree::Punct(mark) => {
                    punctuation.push(mark.as_char());
                    continue;
                }
                TokenTree::Ident(name) => match paths.last_mut() {
                    Some(path) if punctuation == "::" => path.push(name.to_string()),
                    _ if punctuation == "." => {}
                    _ => paths.push(vec![name.to_string()]),
                },
                TokenTree::Group(group) => self.add_tokens(group.stream()),
                TokenTree::Literal(_) => {}
            }
            punctuation.clear();
        }

        self.mentioned.extend(paths);
    }
}

impl Visit<'_> for Names {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.add_use(Vec::new(), &item.tree);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.mentioned.insert(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.visit_path(&call.path);
        self.add_tokens(call.tokens.clone());
    }

    /// The path in `pub(in crate::a)` is no import.
    fn visit_visibility(&mut self, _: &syn::Visibility) {}
}
