//! wgpu's Vulkan calls that use the queue, made to take the queue lock.
//!
//! Vulkan allows one thread on a queue at a time. The runtime uses wgpu's queue, any thread may
//! submit through a `wgpu::Queue`, and wgpu's own lock is private. But wgpu takes its function
//! tables from us, so they hold these wrappers. A function pointer has no state, which is why the
//! devices are in a static list.

use std::cell::Cell;
use std::ffi::{CStr, c_char};
use std::mem::transmute;
use std::sync::{Arc, OnceLock};

use ash::vk::{self, Handle};
use parking_lot::{ReentrantMutex, RwLock};

type Function = unsafe extern "system" fn();

/// The loader's own function, which finds any device's functions.
static GET_DEVICE_PROC_ADDR: OnceLock<vk::PFN_vkGetDeviceProcAddr> = OnceLock::new();
static LOCKS: RwLock<Vec<Arc<QueueLock>>> = RwLock::new(Vec::new());

/// The lock of a device's only queue, and the driver's functions behind the wrappers.
pub(crate) struct QueueLock {
    /// The `VkDevice` and the `VkQueue`.
    handles: [u64; 2],
    /// Reentrant, since XR may drop the last reference to the device while it holds the lock.
    lock: ReentrantMutex<()>,
    driver: Driver,
    acquire_next_image: vk::PFN_vkVoidFunction,
}

impl QueueLock {
    /// From now on, tables that are loaded for `device` hold the wrappers.
    ///
    /// # Safety
    /// `device` is live, has no other queue, and is a child of a [`wrap`]ped instance.
    pub(super) unsafe fn register(device: vk::Device, queue: vk::Queue) -> Arc<Self> {
        // SAFETY: the device is live.
        let load = |name: &CStr| unsafe { loader()(device, name.as_ptr()) };
        let lock = Arc::new(Self {
            handles: [device.as_raw(), queue.as_raw()],
            lock: ReentrantMutex::new(()),
            driver: Driver::load(load),
            acquire_next_image: load(ACQUIRE_NEXT_IMAGE),
        });
        LOCKS.write().push(lock.clone());
        lock
    }

    /// Call it before the device is destroyed, after which another may get its handles.
    pub(super) fn unregister(self: &Arc<Self>) {
        LOCKS.write().retain(|lock| !Arc::ptr_eq(lock, self));
    }

    pub(crate) fn hold<T>(&self, call: impl FnOnce() -> T) -> T {
        let _guard = self.lock.lock();
        call()
    }

    fn of(handle: impl Handle) -> Option<Arc<Self>> {
        let handle = handle.as_raw();
        LOCKS.read().iter().find(|lock| lock.handles.contains(&handle)).cloned()
    }
}

/// The same instance, whose table gives out the wrappers.
pub(super) fn wrap(instance: &ash::Instance) -> ash::Instance {
    let mut table = instance.fp_v1_0().clone();
    GET_DEVICE_PROC_ADDR.get_or_init(|| table.get_device_proc_addr);
    table.get_device_proc_addr = get_device_proc_addr;
    let (v1_1, v1_3) = (instance.fp_v1_1().clone(), instance.fp_v1_3().clone());
    ash::Instance::from_parts_1_3(instance.handle(), table, v1_1, v1_3)
}

fn loader() -> vk::PFN_vkGetDeviceProcAddr {
    *GET_DEVICE_PROC_ADDR.get().expect("an instance was wrapped")
}

unsafe extern "system" fn get_device_proc_addr(
    device: vk::Device,
    name: *const c_char,
) -> vk::PFN_vkVoidFunction {
    // SAFETY: the caller passes a live device and a C string.
    let (function, name) = unsafe { (loader()(device, name)?, CStr::from_ptr(name)) };
    // A device that wgpu made by itself from our adapter is not shared with a runtime.
    QueueLock::of(device).and_then(|_| wrapper(name)).or(Some(function))
}

macro_rules! locked_calls {
    ($($call:ident: $kind:ident = $name:literal ($handle:ident: $owner:ty $(, $arg:ident: $ty:ty)*);)*) => {
        struct Driver {
            $($call: vk::PFN_vkVoidFunction,)*
        }

        impl Driver {
            fn load(load: impl Fn(&CStr) -> vk::PFN_vkVoidFunction) -> Self {
                Self { $($call: load($name),)* }
            }
        }

        $(unsafe extern "system" fn $call($handle: $owner $(, $arg: $ty)*) -> vk::Result {
            let Some(lock) = QueueLock::of($handle) else { return vk::Result::ERROR_DEVICE_LOST };
            let Some(call) = lock.driver.$call else { return vk::Result::ERROR_UNKNOWN };
            // SAFETY: that is the function's type, and the caller vouches for the arguments.
            lock.hold(|| unsafe { transmute::<Function, vk::$kind>(call)($handle $(, $arg)*) })
        })*

        fn wrapper(name: &CStr) -> vk::PFN_vkVoidFunction {
            // SAFETY: whoever asked for the name gives the pointer its type back.
            unsafe {
                $(if name == $name {
                    return Some(transmute::<vk::$kind, Function>($call));
                })*
                (name == ACQUIRE_NEXT_IMAGE)
                    .then(|| transmute::<vk::PFN_vkAcquireNextImageKHR, Function>(acquire_next_image))
            }
        }
    };
}

locked_calls! {
    submit: PFN_vkQueueSubmit = c"vkQueueSubmit"
        (queue: vk::Queue, count: u32, work: *const vk::SubmitInfo<'_>, fence: vk::Fence);
    submit2: PFN_vkQueueSubmit2 = c"vkQueueSubmit2"
        (queue: vk::Queue, count: u32, work: *const vk::SubmitInfo2<'_>, fence: vk::Fence);
    submit2_khr: PFN_vkQueueSubmit2 = c"vkQueueSubmit2KHR"
        (queue: vk::Queue, count: u32, work: *const vk::SubmitInfo2<'_>, fence: vk::Fence);
    bind_sparse: PFN_vkQueueBindSparse = c"vkQueueBindSparse"
        (queue: vk::Queue, count: u32, binds: *const vk::BindSparseInfo<'_>, fence: vk::Fence);
    present: PFN_vkQueuePresentKHR = c"vkQueuePresentKHR"
        (queue: vk::Queue, info: *const vk::PresentInfoKHR<'_>);
    queue_wait_idle: PFN_vkQueueWaitIdle = c"vkQueueWaitIdle" (queue: vk::Queue);
    device_wait_idle: PFN_vkDeviceWaitIdle = c"vkDeviceWaitIdle" (device: vk::Device);
}

const ACQUIRE_NEXT_IMAGE: &CStr = c"vkAcquireNextImageKHR";

thread_local! {
    static WAITS_FOR_WINDOWS: Cell<bool> = const { Cell::new(true) };
}

/// Within `call`, a window that has no image free times out at once. wgpu would wait for a second.
pub(crate) fn without_waiting_for_windows<T>(call: impl FnOnce() -> T) -> T {
    WAITS_FOR_WINDOWS.set(false);
    let outcome = call();
    WAITS_FOR_WINDOWS.set(true);
    outcome
}

unsafe extern "system" fn acquire_next_image(
    device: vk::Device,
    swapchain: vk::SwapchainKHR,
    timeout: u64,
    semaphore: vk::Semaphore,
    fence: vk::Fence,
    index: *mut u32,
) -> vk::Result {
    let Some(call) = QueueLock::of(device).and_then(|lock| lock.acquire_next_image) else {
        return vk::Result::ERROR_DEVICE_LOST;
    };
    let timeout = if WAITS_FOR_WINDOWS.get() { timeout } else { 0 };
    // SAFETY: that is the function's type, and the caller vouches for the arguments.
    let result = unsafe {
        let call = transmute::<Function, vk::PFN_vkAcquireNextImageKHR>(call);
        call(device, swapchain, timeout, semaphore, fence, index)
    };
    // wgpu takes `NOT_READY` for a swapchain that is out of date.
    if result == vk::Result::NOT_READY { vk::Result::TIMEOUT } else { result }
}
