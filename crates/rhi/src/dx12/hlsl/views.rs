//! Multiview by instancing, which every Direct3D 12 GPU can do. Hardware view instancing is not used.
//!
//! Each instance is drawn once for each view. The shader's entry point becomes a plain function,
//! called by a new one that splits the instance into `instance_index` and `view_index`, and sends
//! the view on as the layer to draw to. naga has no layer output, so that is written as an *output*
//! `view_index`, which no real shader can have, and is renamed in naga's HLSL.

use crate::{Error, Result, stage::Stage};
use naga::{
    BinaryOperator, Binding, BuiltIn, Expression, Function, FunctionArgument, FunctionResult,
    Handle, Interpolation, Literal, Module, Scalar, Span, Statement, StructMember, Type, TypeInner,
    valid::{Capabilities, ValidationFlags, Validator},
};

const VIEW: Binding = Binding::BuiltIn(BuiltIn::ViewIndex);
const INSTANCE: Binding = Binding::BuiltIn(BuiltIn::InstanceIndex);

/// The instance index must start at the draw's first instance times `views`.
pub(crate) fn by_instancing(
    vertex: Stage,
    fragment: Option<Stage>,
    views: u32,
) -> Result<(Stage, Option<Stage>)> {
    let takes_view = fragment
        .as_ref()
        .is_some_and(|stage| stage.arguments().map(|it| it.0).any(|it| *it == VIEW));
    let varying = takes_view.then(|| Binding::Location {
        location: vertex
            .results()
            .map(|it| it.0)
            .filter_map(crate::stage::location)
            .max()
            .map_or(0, |it| it + 1),
        interpolation: Some(Interpolation::Flat),
        sampling: None,
        blend_src: None,
        per_primitive: false,
    });
    let fragment = match (fragment, &varying) {
        (Some(fragment), Some(varying)) => Some(rewrite_fragment(fragment, varying)?),
        (fragment, _) => fragment,
    };
    Ok((rewrite_vertex(vertex, varying, views)?, fragment))
}

fn rewrite_vertex(stage: Stage, varying: Option<Binding>, views: u32) -> Result<Stage> {
    let mut entry = Wrapper::new(stage);
    let index = entry.input(INSTANCE, entry.uint);
    let view = entry.with_constant(index, BinaryOperator::Modulo, views);
    let instance = entry.with_constant(index, BinaryOperator::Divide, views);

    let mut outputs = entry.call(&[(VIEW, view), (INSTANCE, instance)]);
    let extras = varying.into_iter().chain((views > 1).then_some(VIEW));
    outputs.extend(extras.map(|binding| (binding, entry.uint, view)));
    entry.finish(outputs)
}

fn rewrite_fragment(stage: Stage, varying: &Binding) -> Result<Stage> {
    let mut entry = Wrapper::new(stage);
    let view = entry.input(varying.clone(), entry.uint);
    let outputs = entry.call(&[(VIEW, view)]);
    entry.finish(outputs)
}

type Value = Handle<Expression>;
type Output = (Binding, Handle<Type>, Value);

/// A new entry point in the making, around the old one.
struct Wrapper {
    module: Module,
    inner: Function,
    outer: Function,
    uint: Handle<Type>,
}

impl Wrapper {
    fn new(Stage { mut module, .. }: Stage) -> Self {
        let inner = std::mem::take(&mut module.entry_points[0].function);
        let uint = Type { name: None, inner: TypeInner::Scalar(Scalar::U32) };
        let uint = module.types.insert(uint, Span::UNDEFINED);
        Self { module, inner, outer: Function::default(), uint }
    }

    fn append(&mut self, expression: Expression) -> Value {
        self.outer.expressions.append(expression, Span::UNDEFINED)
    }

    fn emit(&mut self, expression: Expression) -> Value {
        let value = self.append(expression);
        self.outer
            .body
            .push(Statement::Emit(naga::Range::new_from_bounds(value, value)), Span::UNDEFINED);
        value
    }

    fn with_constant(&mut self, left: Value, op: BinaryOperator, constant: u32) -> Value {
        let right = self.append(Expression::Literal(Literal::U32(constant)));
        self.emit(Expression::Binary { op, left, right })
    }

    fn input(&mut self, binding: Binding, ty: Handle<Type>) -> Value {
        let index = self.outer.arguments.len() as u32;
        self.outer.arguments.push(FunctionArgument { name: None, ty, binding: Some(binding) });
        self.append(Expression::FunctionArgument(index))
    }

    fn members(&self, ty: Handle<Type>) -> Vec<StructMember> {
        match &self.module.types[ty].inner {
            TypeInner::Struct { members, .. } => members.clone(),
            _ => Vec::new(),
        }
    }

    /// The value of an argument or member: a given one, a new input, or a structure of those.
    fn feed(
        &mut self,
        binding: Option<Binding>,
        ty: Handle<Type>,
        given: &[(Binding, Value)],
    ) -> Value {
        let Some(binding) = binding else {
            let members = self.members(ty).into_iter();
            let components =
                members.map(|member| self.feed(member.binding, member.ty, given)).collect();
            return self.emit(Expression::Compose { ty, components });
        };
        match given.iter().find(|(other, _)| *other == binding) {
            Some(&(_, value)) => value,
            None => self.input(binding, ty),
        }
    }

    /// Calls the old entry point, and returns its outputs one by one.
    fn call(&mut self, given: &[(Binding, Value)]) -> Vec<Output> {
        let mut inner = std::mem::take(&mut self.inner);
        let arguments = inner
            .arguments
            .iter_mut()
            .map(|it| self.feed(it.binding.take(), it.ty, given))
            .collect();
        let returned = inner.result.as_mut().map(|result| (result.binding.take(), result.ty));
        let function = self.module.functions.append(inner, Span::UNDEFINED);
        let result = returned.is_some().then(|| self.append(Expression::CallResult(function)));
        self.outer.body.push(Statement::Call { function, arguments, result }, Span::UNDEFINED);

        let Some(((binding, ty), base)) = returned.zip(result) else { return Vec::new() };
        let mut outputs = Vec::from_iter(binding.map(|binding| (binding, ty, base)));
        for (index, member) in (0..).zip(self.members(ty)) {
            let value = self.emit(Expression::AccessIndex { base, index });
            outputs.extend(member.binding.map(|binding| (binding, member.ty, value)));
        }
        outputs
    }

    fn finish(mut self, outputs: Vec<Output>) -> Result<Stage> {
        let (mut returned, mut value) = (None, None);
        if !outputs.is_empty() {
            // naga would refuse the layer output, so that gets its binding after validation.
            let unbound = structure(&outputs, |binding| *binding != VIEW);
            let ty = *returned.insert(self.module.types.insert(unbound, Span::UNDEFINED));
            let components = outputs.iter().map(|output| output.2).collect();
            self.outer.result = Some(FunctionResult { ty, binding: None });
            value = Some(self.emit(Expression::Compose { ty, components }));
        }
        self.outer.body.push(Statement::Return { value }, Span::UNDEFINED);
        let Self { mut module, outer, .. } = self;
        module.entry_points[0].function = outer;
        let info =
            Validator::new(ValidationFlags::all() - ValidationFlags::BINDINGS, Capabilities::all())
                .validate(&module)
                .map_err(|error| {
                    Error::Shader(format!("drawing views by instancing: {error:?}"))
                })?;
        if let Some(ty) = returned.filter(|_| outputs.iter().any(|output| output.0 == VIEW)) {
            module.types.replace(ty, structure(&outputs, |_| true));
        }
        Ok(Stage { module, info })
    }
}

fn structure(outputs: &[Output], bound: impl Fn(&Binding) -> bool) -> Type {
    /// Enough bytes for any output.
    const SLOT: u32 = 16;
    let member = |(index, (binding, ty, _)): (u32, &Output)| StructMember {
        name: None,
        ty: *ty,
        binding: Some(binding.clone()).filter(&bound),
        offset: SLOT * index,
    };
    let members = (0..).zip(outputs).map(member).collect();
    let inner = TypeInner::Struct { members, span: SLOT * outputs.len() as u32 };
    Type { name: Some("ViewOutput".into()), inner }
}
