use crate::{BindingKind, Device, Error, Result, VertexLayout, pipeline::Needs};
use naga::{
    AddressSpace, Binding, GlobalVariable, Handle, Module, ShaderStage, StorageAccess, Type,
    TypeInner,
    back::pipeline_constants::process_overrides,
    valid::{Capabilities, ModuleInfo, ValidationFlags, Validator},
};
use std::sync::Arc;

struct Inner {
    name: String,
    module: Module,
    info: ModuleInfo,
}

/// A checked WGSL module. Pipelines compile its entry points for their device.
#[derive(Clone)]
pub struct Shader(Arc<Inner>);

debug_by_name!(Shader, 0.name);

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
    pub(crate) vertex_buffers: &'a [VertexLayout<'a>],
}

impl Device {
    /// Parses and checks WGSL. Errors quote the line, under `name`.
    ///
    /// `f16` needs [`Capabilities::f16`](crate::Capabilities::f16), and is for arithmetic and
    /// values passed between stages: buffers and constants cannot hold it.
    pub fn create_shader(&self, name: &str, wgsl: &str) -> Result<Shader> {
        let wgsl = wgsl.trim_start_matches('\u{feff}');
        let module = naga::front::wgsl::parse_str(wgsl)
            .map_err(|error| Error::Shader(error.emit_to_string_with_path(wgsl, name)))?;
        let mut capabilities =
            Capabilities::IMMEDIATES | Capabilities::MULTIVIEW | Capabilities::LINEAR_INTERPOLATION;
        capabilities.set(Capabilities::SHADER_FLOAT16, self.capabilities().f16);
        let info = Validator::new(ValidationFlags::all(), capabilities)
            .validate(&module)
            .map_err(|error| Error::Shader(error.emit_to_string_with_path(wgsl, name)))?;
        Ok(Shader(Arc::new(Inner { name: name.to_owned(), module, info })))
    }
}

impl Shader {
    /// Specialises an entry point, checks that it fits its pipeline, and adds to what that needs.
    pub(crate) fn stage(
        &self,
        device: &Device,
        kind: ShaderStage,
        entry: &str,
        interface: &Interface,
        needs: &mut Needs,
    ) -> Result<Stage> {
        let Inner { name, module, info } = &*self.0;
        let found = module.entry_points.iter().any(|it| it.stage == kind && it.name == entry);
        ensure!(found, Shader, "`{name}` has no {kind:?} entry point `{entry}`");
        let values = interface.overrides.iter().map(|&(key, value)| (key.to_owned(), value));
        let (module, info) =
            process_overrides(module, info, Some((kind, entry)), &values.collect())
                .map_err(|error| Error::Shader(format!("the overrides of `{name}`: {error}")))?;
        let stage = Stage { module: module.into_owned(), info: info.into_owned() };
        ensure!(
            device.capabilities().f16
                || !stage.module.types.iter().any(|(_, ty)| is_f16(&ty.inner)),
            Unsupported,
            "`{name}` uses f16, which this device lacks"
        );
        stage.check_fits(interface, needs)?;
        Ok(stage)
    }
}

impl Stage {
    pub(crate) fn entry(&self) -> &naga::EntryPoint {
        &self.module.entry_points[0]
    }

    fn check_fits(&self, interface: &Interface, needs: &mut Needs) -> Result<()> {
        let uses = self.info.get_entry_point(0);
        for (handle, global) in self.module.global_variables.iter() {
            if !uses[handle].is_empty() {
                self.check_global(global, interface, needs)?;
            }
        }
        if self.entry().stage != ShaderStage::Vertex {
            return Ok(());
        }
        let attributes = || interface.vertex_buffers.iter().flat_map(|buffer| buffer.attributes);
        for location in self.inputs().filter_map(location) {
            ensure!(
                attributes().any(|attribute| attribute.0 == location),
                Shader,
                "no vertex buffer of `{}` gives @location({location})",
                interface.name
            );
        }
        Ok(())
    }

    /// Checks that a vertex stage gives each value that this fragment stage takes.
    pub(crate) fn check_follows(&self, vertex: &Self) -> Result<()> {
        for location in self.inputs().filter_map(location) {
            ensure!(
                vertex.outputs().any(|output| self::location(output) == Some(location)),
                Shader,
                "`{}` takes @location({location}), which `{}` does not give",
                self.entry().name,
                vertex.entry().name
            );
        }
        Ok(())
    }

    pub(crate) fn outputs(&self) -> impl Iterator<Item = &Binding> {
        self.entry().function.result.iter().flat_map(|it| self.bindings(&it.binding, it.ty))
    }

    pub(crate) fn inputs(&self) -> impl Iterator<Item = &Binding> {
        self.entry().function.arguments.iter().flat_map(|it| self.bindings(&it.binding, it.ty))
    }

    /// The binding of an argument or result, or those of its members.
    fn bindings<'a>(
        &'a self,
        own: &'a Option<Binding>,
        ty: Handle<Type>,
    ) -> impl Iterator<Item = &'a Binding> {
        let members = match &self.module.types[ty].inner {
            TypeInner::Struct { members, .. } => &members[..],
            _ => &[],
        };
        own.iter().chain(members.iter().flat_map(|member| &member.binding))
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
            (_, TypeInner::Sampler { .. }) => &[Kind::Sampler],
            (_, TypeInner::Image { class: naga::ImageClass::Storage { .. }, .. }) => &[],
            (_, TypeInner::Image { .. }) => &[Kind::Texture],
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

fn is_f16(ty: &TypeInner) -> bool {
    ty.scalar() == Some(naga::Scalar::F16)
}

pub(crate) fn location(binding: &Binding) -> Option<u32> {
    match *binding {
        Binding::Location { location, .. } => Some(location),
        Binding::BuiltIn(_) => None,
    }
}
