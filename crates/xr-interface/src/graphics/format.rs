macro_rules! formats {
    ($($name:ident = $vulkan:literal, $dxgi:literal, $bytes:literal, $description:literal;)*) => {
        /// The pixel format of an image.
        ///
        /// Shaders write linear light to every colour format. The GPU encodes it into the sRGB ones
        /// and the runtime decodes only those, so gamma is applied exactly once. Never encode by hand.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Format {
            $(#[doc = $description] $name,)*
        }

        impl Format {
            /// Every format.
            pub const ALL: &[Self] = &[$(Self::$name,)*];

            /// The `VkFormat`.
            pub const fn vulkan(self) -> i32 {
                match self {
                    $(Self::$name => $vulkan,)*
                }
            }

            /// The bytes of one texel in a copy, which takes depth without its stencil.
            pub const fn texel_size(self) -> u32 {
                match self {
                    $(Self::$name => $bytes,)*
                }
            }

            /// The typed `DXGI_FORMAT`.
            pub const fn dxgi(self) -> i32 {
                match self {
                    $(Self::$name => $dxgi,)*
                }
            }
        }
    };
}

formats! {
    Rgba8Srgb = 43, 29, 4, "8-bit RGBA, sRGB-encoded.";
    Bgra8Srgb = 50, 91, 4, "8-bit BGRA, sRGB-encoded.";
    Rgba8Unorm = 37, 28, 4, "8-bit linear RGBA, which bands in the dark.";
    Bgra8Unorm = 44, 87, 4, "8-bit linear BGRA, which bands in the dark.";
    Rgb10A2Unorm = 64, 24, 4, "10-bit linear RGB with 2 bits of alpha.";
    Rg11B10Float = 122, 26, 4, "Packed floating-point RGB.";
    Rgba16Float = 97, 10, 8, "Half-float RGBA.";
    Rg8Unorm = 16, 49, 2, "Two 8-bit channels, as in a density map.";
    R8Unorm = 9, 61, 1, "One 8-bit channel.";
    R8Uint = 13, 62, 1, "One 8-bit integer, as in a shading-rate image.";
    Rg16Float = 83, 34, 4, "Two half floats, as in motion vectors.";
    R32Float = 100, 41, 4, "One float.";
    Depth32Float = 126, 40, 4, "Floating-point depth.";
    Depth32FloatStencil8 = 130, 20, 4, "Floating-point depth with stencil.";
    Depth24UnormStencil8 = 129, 45, 4, "24-bit depth with stencil.";
    Depth16Unorm = 124, 55, 2, "16-bit depth.";
}

impl Format {
    pub(crate) const DEFAULT_COLOR: [Self; 4] =
        [Self::Rgba8Srgb, Self::Bgra8Srgb, Self::Rgba8Unorm, Self::Bgra8Unorm];

    /// Whether the GPU encodes what is written, and decodes what is read.
    pub const fn is_srgb(self) -> bool {
        matches!(self, Self::Rgba8Srgb | Self::Bgra8Srgb)
    }

    /// Whether it holds depth.
    pub const fn is_depth(self) -> bool {
        self.has_stencil() || matches!(self, Self::Depth32Float | Self::Depth16Unorm)
    }

    /// Whether it holds stencil too.
    pub const fn has_stencil(self) -> bool {
        matches!(self, Self::Depth32FloatStencil8 | Self::Depth24UnormStencil8)
    }
}
