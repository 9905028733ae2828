//! One-byte enums, flags and booleans that stay defined whatever byte C++ puts in them.

/// A C++ `bool`. Any byte but 0 is true.
#[derive(Clone, Copy, Debug, Default, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub struct Bool(u8);

impl Bool {
    /// C++ `false`.
    pub const FALSE: Self = Self(0);
    /// C++ `true`.
    pub const TRUE: Self = Self(1);

    /// The value as a Rust `bool`.
    pub const fn get(self) -> bool {
        self.0 != 0
    }
}

impl From<bool> for Bool {
    fn from(value: bool) -> Self {
        Self(value.into())
    }
}

impl PartialEq for Bool {
    fn eq(&self, other: &Self) -> bool {
        self.get() == other.get()
    }
}

/// Declares what C++ sees as an `enum class` and Rust as a byte with named constants.
macro_rules! byte_enum {
    (
        $(#[$attribute:meta])*
        pub enum $name:ident { $($(#[doc = $doc:literal])+ $variant:ident = $value:literal,)+ }
    ) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Default, PartialEq, Eq, Hash, bytemuck::Pod, bytemuck::Zeroable)]
        #[repr(transparent)]
        pub struct $name(pub u8);

        #[allow(non_upper_case_globals, dead_code, reason = "not every enum needs every helper")]
        impl $name {
            $($(#[doc = $doc])+ pub const $variant: Self = Self($value);)+

            /// Every named value, in order.
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            /// Whether the byte is one of the named values.
            #[inline]
            pub const fn is_known(self) -> bool {
                matches!(self, $(Self::$variant)|+)
            }

            /// The enumerator's name.
            pub const fn name(self) -> &'static std::ffi::CStr {
                match self {
                    $(Self::$variant => const { $crate::support::abi_types::c_text(concat!(stringify!($variant), "\0")) },)+
                    _ => c"Unknown",
                }
            }

            /// What the value means, as a sentence.
            pub const fn sentence(self) -> &'static std::ffi::CStr {
                match self {
                    $(Self::$variant => const { $crate::support::abi_types::c_text(concat!($($doc,)+ "\0")) },)+
                    _ => c"This version of the library does not know the value.",
                }
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                if self.is_known() {
                    out.write_str(&self.name().to_string_lossy())
                } else {
                    write!(out, "{}({})", stringify!($name), self.0)
                }
            }
        }
    };
}

/// A [`byte_enum`] whose values are bits.
macro_rules! byte_flags {
    ($(#[$attribute:meta])* pub enum $name:ident $variants:tt) => {
        $crate::support::abi_types::byte_enum! { $(#[$attribute])* pub enum $name $variants }

        impl $name {
            /// Every named bit.
            pub const EVERY: Self = {
                let (mut bits, mut index) = (0, 0);
                while index < Self::ALL.len() {
                    bits |= Self::ALL[index].0;
                    index += 1;
                }
                Self(bits)
            };

            /// Whether any bit of `other` is set.
            pub const fn intersects(self, other: Self) -> bool {
                self.0 & other.0 != 0
            }

            /// Whether every set bit has a name.
            pub const fn has_only_known_bits(self) -> bool {
                self.0 & !Self::EVERY.0 == 0
            }
        }

        impl std::ops::BitOr for $name {
            type Output = Self;
            fn bitor(self, other: Self) -> Self {
                Self(self.0 | other.0)
            }
        }

        impl std::ops::BitOrAssign for $name {
            fn bitor_assign(&mut self, other: Self) {
                self.0 |= other.0;
            }
        }
    };
}

pub(crate) use {byte_enum, byte_flags};

pub(crate) const fn c_text(terminated: &'static str) -> &'static std::ffi::CStr {
    match std::ffi::CStr::from_bytes_with_nul(terminated.trim_ascii_start().as_bytes()) {
        Ok(text) => text,
        Err(_) => panic!("the text must end in its only NUL"),
    }
}
