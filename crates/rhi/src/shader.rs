use crate::{
    Device, Error, Result,
    pipeline::Needs,
    stage::{Interface, Stage, is_f16},
};
use naga::{
    Module, ShaderStage,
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
        stage.check_fits(interface, &device.0.adapter.limits, needs)?;
        Ok(stage)
    }
}
