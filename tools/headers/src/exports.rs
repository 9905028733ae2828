//! The items of some Rust files that C++ sees, in a form that cbindgen reads.

use std::path::PathBuf;

use quote::ToTokens;
use syn::visit_mut::VisitMut;
use syn::{Attribute, Ident, Item, ItemEnum, Visibility};

use crate::names::{self, Names};

pub struct Exports {
    pub items: Vec<Item>,
}

impl Exports {
    pub fn read(sources: &[PathBuf]) -> Self {
        let parse = |path| syn::parse_file(&std::fs::read_to_string(path).unwrap()).unwrap().items;
        Self { items: sources.iter().flat_map(parse).filter_map(exported).collect() }
    }

    pub fn named_for_cpp(mut self, mut names: &Names) -> Self {
        self.items.iter_mut().for_each(|item| names.visit_item_mut(item));
        self
    }

    /// The constants, named without the `k` that marks a global one.
    pub fn named_as_in_namespace(mut self) -> Self {
        for item in &mut self.items {
            if let Item::Const(constant) = item {
                names::rename(&mut constant.ident, names::pascal_case);
            }
        }
        self
    }

    /// One record alone, under another name.
    pub fn twin_of(&self, record: &str, twin_name: &str) -> Option<Self> {
        let mut twin = self.items.iter().find_map(|item| match item {
            Item::Struct(found) if found.ident == record => Some(found.clone()),
            _ => None,
        })?;
        names::rename(&mut twin.ident, |_| twin_name.to_owned());
        Some(Self { items: vec![Item::Struct(twin)] })
    }

    pub fn type_names(&self) -> Vec<String> {
        self.items.iter().filter_map(type_name).map(Ident::to_string).collect()
    }

    pub fn to_rust(&self) -> String {
        self.items.iter().map(|item| item.to_token_stream().to_string()).collect::<Vec<_>>().join("\n")
    }
}

fn type_name(item: &Item) -> Option<&Ident> {
    match item {
        Item::Struct(record) => Some(&record.ident),
        Item::Enum(choice) => Some(&choice.ident),
        Item::Type(alias) => Some(&alias.ident),
        _ => None,
    }
}

fn exported(item: Item) -> Option<Item> {
    let is_public = |visibility: &Visibility| matches!(visibility, Visibility::Public(_));
    let is_repr_c = |attribute: &Attribute| *attribute == syn::parse_quote!(#[repr(C)]);
    let keep = match &item {
        // C++ gets the enum that the macro's body is written as.
        Item::Macro(call) if call.mac.path.is_ident("byte_enum") || call.mac.path.is_ident("byte_flags") => {
            let mut choice: ItemEnum = call.mac.parse_body().unwrap();
            choice.attrs.push(syn::parse_quote!(#[repr(u8)]));
            return Some(Item::Enum(choice));
        }
        Item::Struct(record) => is_public(&record.vis) && record.attrs.iter().any(is_repr_c),
        Item::Const(constant) => is_public(&constant.vis),
        Item::Type(alias) => is_public(&alias.vis) && alias.generics.params.is_empty(),
        Item::Fn(function) => is_public(&function.vis) && function.sig.abi.is_some(),
        _ => false,
    };
    keep.then_some(item)
}
