//! The names by which a log knows the calls of a host.

macro_rules! define_calls {
    ($($group:ident { $(fn $name:ident $arguments:tt $(-> $result:ty)?;)* })*) => {
        /// A method of [`Host`](crate::host::Host).
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[allow(non_camel_case_types)]
        pub enum Call {
            $($($name,)*)*
        }

        impl Call {
            pub const ALL: &[Self] = &[$($(Self::$name,)*)*];
        }
    };
}

crate::with_host_calls!([define_calls]);
