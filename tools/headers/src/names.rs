//! Unreal's spelling of Rust names: `FGroundChange`, `ESculptKind`, `kFarLevels`, `Radius_mm`, `bStamps`.

use std::collections::HashMap;

use heck::ToUpperCamelCase;
use syn::visit_mut::{self, VisitMut};
use syn::{Ident, Item};

use crate::exports::Exports;

/// A host may have its own `FTerrainGrid`, so the C functions take the same fields under another name.
pub const GRID: &str = "FTerrainGrid";
pub const GRID_RECORD: &str = "FTerrainGridRecord";

const UNITS: [&str; 5] = ["_mm", "_mm3", "_cm3", "_m3", "_ms"];

/// The C++ name of each exported type and constant.
pub struct Names(HashMap<String, String>);

impl Names {
    pub fn new<'a>(exports: &Exports, handles: impl Iterator<Item = &'a String>) -> Self {
        let named = exports.items.iter().filter_map(|item| match item {
            Item::Struct(record) if record.ident == "TerrainGrid" => {
                Some((&record.ident, GRID_RECORD.to_owned()))
            }
            Item::Struct(record) => Some((&record.ident, format!("F{}", record.ident))),
            Item::Type(alias) => Some((&alias.ident, format!("F{}", alias.ident))),
            Item::Enum(choice) => Some((&choice.ident, format!("E{}", choice.ident))),
            Item::Const(constant) => {
                Some((&constant.ident, format!("k{}", pascal_case(&constant.ident.to_string()))))
            }
            _ => None,
        });
        let handles = handles.map(|handle| (handle.clone(), format!("Orrery{handle}")));
        Self(named.map(|(rust, cpp)| (rust.to_string(), cpp)).chain(handles).collect())
    }

    pub fn of_type(&self, rust: &str) -> &str {
        &self.0[rust]
    }
}

pub fn pascal_case(name: &str) -> String {
    let name = name.to_lowercase();
    let unit = UNITS.into_iter().find(|unit| name.ends_with(unit)).unwrap_or("");
    name[..name.len() - unit.len()].to_upper_camel_case() + unit
}

pub fn rename(ident: &mut Ident, to: impl FnOnce(&str) -> String) {
    *ident = Ident::new(&to(&ident.to_string()), ident.span());
}

fn rename_variable(ident: &mut Ident, kind: &syn::Type) {
    let prefix = if *kind == syn::parse_quote!(Bool) { "b" } else { "" };
    rename(ident, |name| format!("{prefix}{}", pascal_case(name)));
}

impl VisitMut for &Names {
    fn visit_ident_mut(&mut self, ident: &mut Ident) {
        rename(ident, |rust| self.0.get(rust).map_or(rust, String::as_str).to_owned());
    }

    // An enumerator keeps its name even where a type shares it.
    fn visit_variant_mut(&mut self, _: &mut syn::Variant) {}

    fn visit_field_mut(&mut self, field: &mut syn::Field) {
        if field.ty == syn::parse_quote!(PointsAddress) {
            field.ty = syn::parse_quote!(*const FeaturePoint);
        }
        self.visit_type_mut(&mut field.ty);
        rename_variable(field.ident.as_mut().unwrap(), &field.ty);
        for attribute in field.attrs.iter_mut().filter(|attribute| attribute.path().is_ident("default")) {
            let mut value: syn::Expr = attribute.parse_args().unwrap();
            self.visit_expr_mut(&mut value);
            *attribute = syn::parse_quote!(#[default(#value)]);
        }
    }

    fn visit_pat_type_mut(&mut self, parameter: &mut syn::PatType) {
        visit_mut::visit_pat_type_mut(self, parameter);
        if let syn::Pat::Ident(name) = &mut *parameter.pat {
            rename_variable(&mut name.ident, &parameter.ty);
        }
    }

    fn visit_bare_fn_arg_mut(&mut self, parameter: &mut syn::BareFnArg) {
        visit_mut::visit_bare_fn_arg_mut(self, parameter);
        if let Some((name, _)) = &mut parameter.name {
            rename_variable(name, &parameter.ty);
        }
    }
}
