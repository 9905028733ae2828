//! Member initialisers, which cbindgen does not write. They come from the attributes that Rust's `Default` uses.

use cbindgen::ir::{ItemContainer, Type};
use quote::ToTokens;
use syn::{Expr, Item};

use crate::exports::Exports;

/// cbindgen prints a field's name as it is given, so each initialiser rides on its name.
pub fn add(bindings: &mut cbindgen::Bindings, exports: &Exports) {
    for item in &mut bindings.items {
        let ItemContainer::Struct(record) = item else { continue };
        let source = exports.items.iter().find_map(|item| match item {
            Item::Struct(source) if source.ident == record.export_name => Some(source),
            _ => None,
        });
        for (field, source) in record.fields.iter_mut().zip(&source.unwrap().fields) {
            let stated = source.attrs.iter().find(|attribute| attribute.path().is_ident("default"));
            let value =
                stated.map_or_else(|| zero_of(&source.ty), |stated| to_cpp(&stated.parse_args().unwrap()));
            if let Type::Array(element, length) = field.ty.clone() {
                field.name += &format!("[{}]", length.as_str());
                field.ty = *element;
            }
            field.name += &format!(" = {value}");
        }
    }
}

fn zero_of(kind: &syn::Type) -> String {
    let name = kind.to_token_stream().to_string();
    match name.as_str() {
        _ if name.starts_with('*') => "nullptr",
        "Bool" => "false",
        "u8" | "u16" | "u32" | "u64" | "usize" | "i32" | "i64" | "f32" | "f64" | "FRevision" => "0",
        _ => "{}",
    }
    .to_owned()
}

fn to_cpp(value: &Expr) -> String {
    match value {
        Expr::Struct(record) => {
            let fields: Vec<_> = record.fields.iter().map(|field| to_cpp(&field.expr)).collect();
            format!("{{{}}}", fields.join(", "))
        }
        Expr::Unary(negative) => format!("-{}", to_cpp(&negative.expr)),
        Expr::Call(call) if call.func.to_token_stream().to_string().ends_with("null_mut") => {
            "nullptr".to_owned()
        }
        Expr::Lit(literal) => literal.to_token_stream().to_string().replace('_', "'"),
        Expr::Path(_) => match value.to_token_stream().to_string().replace(' ', "").as_str() {
            "Bool::TRUE" => "true".to_owned(),
            "u32::MAX" => "UINT32_MAX".to_owned(),
            "u64::MAX" => "UINT64_MAX".to_owned(),
            path => path.to_owned(),
        },
        _ => panic!("no C++ form for the default `{}`", value.to_token_stream()),
    }
}
