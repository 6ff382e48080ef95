//! One entry point of a shader, and whether it fits its pipeline and its device.

use crate::{
    BindingKind, Format, Result, Shape, VertexLayout, binding::Opaque, format::Texels,
    limits::Limits, pipeline::Needs,
};
use naga::{
    AddressSpace, Binding, GlobalVariable, Handle, ImageClass, ImageDimension, Module, ShaderStage,
    StorageAccess, Type, TypeInner, valid::ModuleInfo,
};

/// A module cut down to one entry point, with its overrides filled in.
pub(crate) struct Stage {
    pub(crate) module: Module,
    pub(crate) info: ModuleInfo,
}

/// What a pipeline offers its shaders.
pub(crate) struct Interface<'a> {
    pub(crate) name: &'a str,
    pub(crate) groups: &'a [&'a [BindingKind]],
    pub(crate) constants_size: u32,
    pub(crate) overrides: &'a [(&'a str, f64)],
    pub(crate) color: Option<Format>,
    pub(crate) vertex_buffers: &'a [VertexLayout<'a>],
}

impl Stage {
    pub(crate) fn entry(&self) -> &naga::EntryPoint {
        &self.module.entry_points[0]
    }

    pub(crate) fn check_fits(
        &self,
        interface: &Interface,
        limits: &Limits,
        needs: &mut Needs,
    ) -> Result<()> {
        for global in self.globals() {
            self.check_global(global, interface, needs)?;
        }
        let place = |global: Handle<GlobalVariable>| {
            let binding = self.module.global_variables[global].binding?;
            Some((binding.group as usize, binding.binding as usize))
        };
        let pairs = self.info.get_entry_point(0).sampling_set.iter();
        needs.sampled.extend(pairs.filter_map(|it| Some([place(it.image)?, place(it.sampler)?])));
        match self.entry().stage {
            ShaderStage::Vertex => self.check_vertex(interface, limits),
            ShaderStage::Fragment => self.check_fragment(interface),
            _ => self.check_workgroup(interface.name, limits),
        }
    }

    fn check_vertex(&self, interface: &Interface, limits: &Limits) -> Result<()> {
        let name = interface.name;
        for (location, ty) in self.located(self.arguments()) {
            let mut attributes =
                interface.vertex_buffers.iter().flat_map(|buffer| buffer.attributes);
            let given = attributes.find(|attribute| attribute.0 == location).map(|it| it.1);
            ensure!(
                given.is_some(),
                Shader,
                "no vertex buffer of `{name}` gives @location({location})"
            );
            ensure!(
                given.map(|format| format.parts().0) == ty.scalar_kind(),
                Shader,
                "@location({location}) of `{name}` is {given:?} in its buffer, and another type of number in its shader"
            );
        }
        for (location, _) in self.located(self.results()) {
            let most = limits.varyings;
            ensure!(
                location < most,
                Unsupported,
                "`{name}` passes on @location({location}), and this device has {most}"
            );
        }
        Ok(())
    }

    fn check_fragment(&self, &Interface { name, color, .. }: &Interface) -> Result<()> {
        let written = self.located(self.results()).find(|output| output.0 == 0);
        if let (Some(format), Some((_, ty))) = (color, written) {
            let fits = ty.scalar_kind() == Some(Texels::of(format)?.kind());
            ensure!(fits, Shader, "`{name}` writes another type of number than {format:?} holds");
        }
        Ok(())
    }

    fn check_workgroup(&self, name: &str, limits: &Limits) -> Result<()> {
        let (size, sides, most) =
            (self.entry().workgroup_size, limits.workgroup_size, limits.workgroup_invocations);
        ensure!(
            (0..3).all(|axis| size[axis] <= sides[axis])
                && size.map(u64::from).iter().product::<u64>() <= most.into(),
            Unsupported,
            "the workgroup of `{name}` is {size:?}, and this device allows {sides:?} and {most} in all"
        );
        let shared = self.globals().filter(|global| global.space == AddressSpace::WorkGroup);
        let sizes =
            shared.map(|global| self.module.types[global.ty].inner.size(self.module.to_ctx()));
        let (bytes, most) = (sizes.map(u64::from).sum::<u64>(), limits.workgroup_memory);
        ensure!(
            bytes <= most.into(),
            Unsupported,
            "the workgroup of `{name}` shares {bytes} bytes, and this device allows {most}"
        );
        Ok(())
    }

    /// Checks that a vertex stage gives each value that this fragment stage takes.
    pub(crate) fn check_follows(&self, vertex: &Self) -> Result<()> {
        let (taker, giver) = (&self.entry().name, &vertex.entry().name);
        let width = |ty: &TypeInner| {
            ty.vector_size_and_scalar().and_then(|it| it.0).map_or(1, |size| size as u8)
        };
        for (location, taken) in self.located(self.arguments()) {
            let given = vertex.located(vertex.results()).find(|output| output.0 == location);
            ensure!(
                given.is_some(),
                Shader,
                "`{taker}` takes @location({location}), which `{giver}` does not give"
            );
            ensure!(
                given
                    .is_some_and(|(_, given)| given.scalar() == taken.scalar()
                        && width(given) >= width(taken)),
                Shader,
                "`{taker}` takes @location({location}) as another type than `{giver}` gives"
            );
        }
        Ok(())
    }

    /// The globals that the entry point uses.
    fn globals(&self) -> impl Iterator<Item = &GlobalVariable> {
        let uses = self.info.get_entry_point(0);
        let used =
            self.module.global_variables.iter().filter(|&(handle, _)| !uses[handle].is_empty());
        used.map(|(_, global)| global)
    }

    pub(crate) fn results(&self) -> impl Iterator<Item = (&Binding, Handle<Type>)> {
        self.entry().function.result.iter().flat_map(|it| self.bindings(&it.binding, it.ty))
    }

    pub(crate) fn arguments(&self) -> impl Iterator<Item = (&Binding, Handle<Type>)> {
        self.entry().function.arguments.iter().flat_map(|it| self.bindings(&it.binding, it.ty))
    }

    /// The values that have a `@location`, with their types.
    fn located<'a>(
        &'a self,
        values: impl Iterator<Item = (&'a Binding, Handle<Type>)>,
    ) -> impl Iterator<Item = (u32, &'a TypeInner)> {
        values.filter_map(|(binding, ty)| Some((location(binding)?, &self.module.types[ty].inner)))
    }

    /// The binding of an argument or result, or those of its members.
    fn bindings<'a>(
        &'a self,
        own: &'a Option<Binding>,
        ty: Handle<Type>,
    ) -> impl Iterator<Item = (&'a Binding, Handle<Type>)> {
        let members = match &self.module.types[ty].inner {
            TypeInner::Struct { members, .. } => &members[..],
            _ => &[],
        };
        let members =
            members.iter().filter_map(|member| Some((member.binding.as_ref()?, member.ty)));
        own.iter().map(move |own| (own, ty)).chain(members)
    }

    fn check_global(
        &self,
        global: &GlobalVariable,
        interface: &Interface,
        needs: &mut Needs,
    ) -> Result<()> {
        use BindingKind as Kind;
        let (pipeline, name) = (interface.name, global.name.as_deref().unwrap_or_default());
        let ty = &self.module.types[global.ty].inner;
        if global.binding.is_some() || global.space == AddressSpace::Immediate {
            ensure!(!self.holds_f16(global.ty), Shader, "`{name}` of `{pipeline}` holds f16");
        }
        if global.space == AddressSpace::Immediate {
            let (size, offered) = (ty.size(self.module.to_ctx()), interface.constants_size);
            ensure!(
                size <= offered,
                Shader,
                "`{name}` is {size} bytes; `{pipeline}` has {offered}"
            );
            needs.constants = true;
        }
        let Some(naga::ResourceBinding { group, binding }) = global.binding else { return Ok(()) };
        let fitting: &[Kind] = match (global.space, ty) {
            (AddressSpace::Uniform, _) => &[Kind::Uniform, Kind::DynamicUniform],
            (AddressSpace::Storage { access: StorageAccess::LOAD }, _) => &[Kind::Storage],
            (AddressSpace::Storage { .. }, _) if self.entry().stage == ShaderStage::Compute => {
                &[Kind::StorageMut]
            }
            _ if let Some(opaque) = opaque(ty) => {
                needs.opaque.push((group as usize, binding as usize, opaque));
                if matches!(opaque, Opaque::Sampler { .. }) {
                    &[Kind::Sampler]
                } else {
                    &[Kind::Texture]
                }
            }
            _ => &[],
        };
        let given = interface.groups.get(group as usize).and_then(|it| it.get(binding as usize));
        ensure!(
            given.is_some_and(|kind| fitting.contains(kind)),
            Shader,
            "`{name}` at @group({group}) @binding({binding}) takes one of {fitting:?}, \
             and `{pipeline}` gives {given:?}"
        );
        needs.groups |= 1 << group;
        Ok(())
    }

    fn holds_f16(&self, ty: Handle<Type>) -> bool {
        match &self.module.types[ty].inner {
            TypeInner::Struct { members, .. } => members.iter().any(|it| self.holds_f16(it.ty)),
            TypeInner::Array { base, .. } => self.holds_f16(*base),
            other => is_f16(other),
        }
    }
}

pub(crate) fn is_f16(ty: &TypeInner) -> bool {
    ty.scalar() == Some(naga::Scalar::F16)
}

pub(crate) fn location(binding: &Binding) -> Option<u32> {
    match *binding {
        Binding::Location { location, .. } => Some(location),
        Binding::BuiltIn(_) => None,
    }
}

/// The sampler or texture that a type stands for, if it is one that a device can make.
fn opaque(ty: &TypeInner) -> Option<Opaque> {
    let (dim, arrayed, class) = match *ty {
        TypeInner::Sampler { comparison } => return Some(Opaque::Sampler { comparison }),
        TypeInner::Image { dim, arrayed, class } => (dim, arrayed, class),
        _ => return None,
    };
    let shape = match (dim, arrayed) {
        (ImageDimension::D2, false) => Shape::Flat,
        (ImageDimension::D2, true) => Shape::Array,
        (ImageDimension::Cube, false) => Shape::Cube,
        _ => return None,
    };
    let (kind, depth, multisampled) = match class {
        ImageClass::Sampled { kind, multi } => (kind, false, multi),
        ImageClass::Depth { multi } => (naga::ScalarKind::Float, true, multi),
        _ => return None,
    };
    Some(Opaque::Texture { shape, kind, depth, multisampled })
}
