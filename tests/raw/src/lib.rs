//! A bare OpenXR client, for testing runtimes with none of our backend in between.
//!
//! [`Client`] takes the ordinary steps and panics if one fails. [`call!`] makes any call with any
//! arguments and returns its result, so that a test can break a rule on purpose.
#![allow(clippy::macro_metavars_in_unsafe, reason = "tests hand over pointers to their own locals")]

mod frame;
mod input;
mod vulkan;

use std::ffi::{CStr, CString, c_char};
use std::ptr::null;
use std::time::{Duration, Instant};

pub use openxr_sys::{self as xr, Handle, Result as XrResult};

pub use frame::{Chain, Stereo};
pub use input::{LEFT, RIGHT};
pub use vulkan::{Graphics, Vulkan};

/// An OpenXR structure with its type set, these fields, and zero elsewhere.
#[macro_export]
macro_rules! new {
    ($name:ident $({ $($field:ident $(: $value:expr)?),* $(,)? })?) => {
        $crate::xr::$name {
            ty: $crate::xr::$name::TYPE,
            $($($field $(: $value)?,)*)?
            ..{
                #[allow(unused_unsafe, reason = "it may be an argument of `call!`")]
                // SAFETY: OpenXR's structures hold only numbers and pointers.
                let zeroed = unsafe { ::std::mem::zeroed() };
                zeroed
            }
        }
    };
}

/// Makes an OpenXR call, named without its `xr`. It is test equipment, and trusts its pointers.
#[macro_export]
macro_rules! call {
    ($client:expr, $name:ident($($argument:expr),* $(,)?)) => {{
        let name = concat!("xr", stringify!($name), "\0");
        let function = $client.function(name).unwrap_or_else(|error| panic!("{name}: {error:?}"));
        // SAFETY: this is the type that goes with the name.
        unsafe {
            ::std::mem::transmute::<$crate::xr::pfn::VoidFunction, $crate::xr::pfn::$name>(function)(
                $($argument),*
            )
        }
    }};
}

/// Like [`call!`], and asserts that the result is `XR_SUCCESS`.
#[macro_export]
macro_rules! ok {
    ($client:expr, $name:ident $arguments:tt) => {
        assert_eq!($crate::call!($client, $name $arguments), $crate::XrResult::SUCCESS, stringify!($name))
    };
}

/// Both calls of the two-call idiom, with each element starting out as `$blank`.
#[macro_export]
macro_rules! list {
    ($client:expr, $name:ident($($argument:expr),*), $blank:expr) => {{
        let mut count = 0;
        $crate::ok!($client, $name($($argument,)* 0, &mut count, ::std::ptr::null_mut()));
        let mut items = vec![$blank; count as usize];
        $crate::ok!($client, $name($($argument,)* count, &mut count, items.as_mut_ptr().cast()));
        items
    }};
}

/// The value that a call wrote, or its failure.
pub fn made<T: Default>(call: impl FnOnce(&mut T) -> XrResult) -> Result<T, XrResult> {
    let mut value = T::default();
    match call(&mut value) {
        XrResult::SUCCESS => Ok(value),
        other => Err(other),
    }
}

/// A fixed-size string field. Text that fills it leaves no terminator.
pub fn field<const N: usize>(text: &str) -> [c_char; N] {
    std::array::from_fn(|index| text.as_bytes().get(index).map_or(0, |&byte| byte as c_char))
}

/// The string in a field or a buffer.
pub fn text(field: &[c_char]) -> String {
    field.iter().take_while(|&&byte| byte != 0).map(|&byte| char::from(byte as u8)).collect()
}

/// A pose at a point, facing -Z.
pub fn at([x, y, z]: [f32; 3]) -> xr::Posef {
    xr::Posef { position: xr::Vector3f { x, y, z }, ..xr::Posef::IDENTITY }
}

/// An event as it was polled.
pub struct Event(Box<xr::EventDataBuffer>);

/// The event as the named structure, if it is one.
#[macro_export]
macro_rules! event_as {
    ($event:expr, $name:ident) => {{
        let event = &$event;
        // SAFETY: the type goes with the structure.
        unsafe { event.read::<$crate::xr::$name>($crate::xr::$name::TYPE) }
    }};
}

// SAFETY: an event's `next` pointer is null, and the rest is plain data.
unsafe impl Sync for Event {}

impl Event {
    /// Its structure type.
    pub fn kind(&self) -> xr::StructureType {
        self.0.ty
    }

    /// Use [`event_as!`].
    ///
    /// # Safety
    /// `T` must be the structure of the type `kind`.
    pub unsafe fn read<T: Copy>(&self, kind: xr::StructureType) -> Option<T> {
        // SAFETY: the caller's promise.
        (self.kind() == kind).then(|| unsafe { *std::ptr::from_ref(&*self.0).cast() })
    }
}

/// One application. Dropping it destroys its instance, and then its Vulkan objects.
pub struct Client {
    entry_point: xr::pfn::GetInstanceProcAddr,
    /// Null until [`Client::create_instance`].
    pub instance: xr::Instance,
    /// Null until [`Client::connect`].
    pub system: xr::SystemId,
    /// Null until [`Client::create_session`].
    pub session: xr::Session,
    /// A stage space, made with the session.
    pub stage: xr::Space,
    /// The session states that have been polled, in order.
    pub states: Vec<xr::SessionState>,
    /// The other events that have been polled.
    pub events: Vec<Event>,
    /// Set by [`Client::create_device`].
    pub vulkan: Vulkan,
}

impl Client {
    /// A client that has made no call yet.
    pub fn new(entry_point: xr::pfn::GetInstanceProcAddr) -> Self {
        Self {
            entry_point,
            instance: xr::Instance::NULL,
            system: xr::SystemId::NULL,
            session: xr::Session::NULL,
            stage: xr::Space::NULL,
            states: Vec::new(),
            events: Vec::new(),
            vulkan: Vulkan::default(),
        }
    }

    /// Looks a function up by its name, which must end in a NUL.
    pub fn function(&self, name: &str) -> Result<xr::pfn::VoidFunction, XrResult> {
        let name = CStr::from_bytes_with_nul(name.as_bytes()).expect("a terminated name");
        // SAFETY: both pointers are to live values.
        made(|out| unsafe { (self.entry_point)(self.instance, name.as_ptr(), out) })
            .map(|function| function.expect("a function comes with success"))
    }

    /// The names of the extensions on offer.
    pub fn offered_extensions(&self) -> Vec<String> {
        let all =
            list!(self, EnumerateInstanceExtensionProperties(null()), new!(ExtensionProperties));
        all.iter().map(|extension| text(&extension.extension_name)).collect()
    }

    /// Asks for OpenXR 1.`minor`.
    pub fn create_instance(&mut self, name: &str, minor: u16, extensions: &[&str]) -> XrResult {
        let names: Vec<_> = extensions.iter().map(|&name| CString::new(name).unwrap()).collect();
        let pointers: Vec<_> = names.iter().map(|name| name.as_ptr()).collect();
        let mut info = new!(InstanceCreateInfo {
            enabled_extension_count: pointers.len() as u32,
            enabled_extension_names: pointers.as_ptr(),
        });
        info.application_info.application_name = field(name);
        info.application_info.api_version = xr::Version::new(1, minor, 0);
        call!(self, CreateInstance(&info, &mut self.instance))
    }

    /// Asks for a head-mounted display.
    pub fn get_system(&mut self) -> XrResult {
        let info = new!(SystemGetInfo { form_factor: xr::FormFactor::HEAD_MOUNTED_DISPLAY });
        call!(self, GetSystem(self.instance, &info, &mut self.system))
    }

    /// Creates an instance with `XR_KHR_vulkan_enable2` and these, and gets the system.
    pub fn connect(&mut self, extensions: &[&str]) {
        let extensions = [&["XR_KHR_vulkan_enable2"], extensions].concat();
        assert_eq!(self.create_instance("raw", 0, &extensions), XrResult::SUCCESS);
        assert_eq!(self.get_system(), XrResult::SUCCESS);
    }

    /// Creates a session with this graphics binding, and a stage space in it.
    pub fn create_session_with<T>(&mut self, binding: &T) -> XrResult {
        let next = std::ptr::from_ref(binding).cast();
        let info = new!(SessionCreateInfo { next, system_id: self.system });
        let result = call!(self, CreateSession(self.instance, &info, &mut self.session));
        if result == XrResult::SUCCESS {
            self.states.clear();
            self.stage = self.space(xr::ReferenceSpaceType::STAGE).unwrap_or_default();
        }
        result
    }

    /// Creates a session on the device of [`Client::create_device`].
    pub fn create_session(&mut self) -> XrResult {
        self.create_session_with(&self.vulkan.binding())
    }

    /// Connects, and creates a device and a session.
    pub fn open(&mut self, graphics: Graphics, extensions: &[&str]) {
        self.connect(extensions);
        self.create_device(graphics);
        assert_eq!(self.create_session(), XrResult::SUCCESS);
    }

    /// Begins the session.
    pub fn begin_session(&self, views: xr::ViewConfigurationType) -> XrResult {
        let info = new!(SessionBeginInfo { primary_view_configuration_type: views });
        call!(self, BeginSession(self.session, &info))
    }

    /// Begins a stereo session once it is ready, and runs empty frames until it has focus.
    pub fn start(&mut self) {
        self.poll_until(xr::SessionState::READY, |_| std::thread::sleep(Duration::from_millis(1)));
        assert_eq!(
            self.begin_session(xr::ViewConfigurationType::PRIMARY_STEREO),
            XrResult::SUCCESS
        );
        self.run_until(xr::SessionState::FOCUSED);
    }

    /// Runs empty frames until the session is in this state.
    pub fn run_until(&mut self, state: xr::SessionState) {
        self.poll_until(state, |client| _ = client.empty_frame());
    }

    fn poll_until(&mut self, state: xr::SessionState, meanwhile: impl Fn(&Self)) {
        let start = Instant::now();
        while self.poll() == XrResult::EVENT_UNAVAILABLE && self.states.last() != Some(&state) {
            assert!(start.elapsed().as_secs() < 60, "no {state:?} after {:?}", self.states);
            meanwhile(self);
        }
        assert_eq!(self.states.last(), Some(&state));
    }

    /// Polls until there is no event, and returns the result that said so.
    pub fn poll(&mut self) -> XrResult {
        loop {
            let mut event = Event(Box::new(new!(EventDataBuffer)));
            let result = call!(self, PollEvent(self.instance, &mut *event.0));
            if result != XrResult::SUCCESS {
                return result;
            }
            match event_as!(event, EventDataSessionStateChanged) {
                Some(change) => self.states.push(change.state),
                None => self.events.push(event),
            }
        }
    }

    /// A reference space with an offset.
    pub fn space_at(
        &self,
        kind: xr::ReferenceSpaceType,
        pose: xr::Posef,
    ) -> Result<xr::Space, XrResult> {
        let info = new!(ReferenceSpaceCreateInfo {
            reference_space_type: kind,
            pose_in_reference_space: pose
        });
        made(|out| call!(self, CreateReferenceSpace(self.session, &info, out)))
    }

    /// A reference space.
    pub fn space(&self, kind: xr::ReferenceSpaceType) -> Result<xr::Space, XrResult> {
        self.space_at(kind, xr::Posef::IDENTITY)
    }

    /// Where one space is in another.
    pub fn locate(&self, space: xr::Space, base: xr::Space, time: xr::Time) -> xr::SpaceLocation {
        let mut location = new!(SpaceLocation);
        ok!(self, LocateSpace(space, base, time, &mut location));
        location
    }

    /// Destroys the instance, and with it every other handle.
    pub fn disconnect(&mut self) {
        self.vulkan.wait_idle();
        if self.instance != xr::Instance::NULL {
            ok!(self, DestroyInstance(self.instance));
            self.instance = xr::Instance::NULL;
        }
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        if std::thread::panicking() {
            // The runtime may still be using the device.
            std::mem::forget(std::mem::take(&mut self.vulkan));
        } else {
            self.disconnect();
        }
    }
}
