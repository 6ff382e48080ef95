//! Android's runtime permissions, such as those for the room, the eyes and the body.

use jni::errors::{Error, Result};
use jni::objects::{JObject, JObjectArray, JString};
use jni::{Env, jni_sig, jni_str};

/// `PackageManager.GET_PERMISSIONS`
const GET_PERMISSIONS: i32 = 0x1000;
/// `PackageManager.PERMISSION_GRANTED`
const GRANTED: i32 = 0;
/// `PermissionInfo.PROTECTION_DANGEROUS`: the user grants it while the app runs.
const DANGEROUS: i32 = 1;

/// Asks the user for each runtime permission of the app's manifest that it does not have yet. It
/// does not wait for the answer.
pub(crate) fn request_missing(env: &mut Env<'_>, activity: &JObject<'_>) -> Result<()> {
    let returns_manager = jni_sig!("()Landroid/content/pm/PackageManager;");
    let manager = env.call_method(activity, jni_str!("getPackageManager"), returns_manager, &[])?;
    let manager = manager.l()?;
    let returns_string = jni_sig!("()Ljava/lang/String;");
    let package =
        env.call_method(activity, jni_str!("getPackageName"), returns_string, &[])?.l()?;
    let info = env.call_method(
        &manager,
        jni_str!("getPackageInfo"),
        jni_sig!("(Ljava/lang/String;I)Landroid/content/pm/PackageInfo;"),
        &[(&package).into(), GET_PERMISSIONS.into()],
    )?;
    let strings = jni_sig!("[Ljava/lang/String;");
    let declared = env.get_field(info.l()?, jni_str!("requestedPermissions"), strings)?.l()?;
    if declared.is_null() {
        return Ok(());
    }
    let declared = JObjectArray::<JString>::cast_local(env, declared)?;

    let mut missing = Vec::new();
    for index in 0..declared.len(env)? {
        let name = declared.get_element(env, index)?;
        if is_missing(env, activity, &manager, &name)? {
            missing.push(name);
        }
    }
    if missing.is_empty() {
        return Ok(());
    }
    let names = JObjectArray::<JString>::new(env, missing.len(), JString::null())?;
    for (index, name) in missing.iter().enumerate() {
        names.set_element(env, index, name)?;
    }
    let signature = jni_sig!("([Ljava/lang/String;I)V");
    let arguments = [(&names).into(), 0.into()];
    env.call_method(activity, jni_str!("requestPermissions"), signature, &arguments).map(drop)
}

fn is_missing(
    env: &mut Env<'_>,
    activity: &JObject<'_>,
    manager: &JObject<'_>,
    name: &JString<'_>,
) -> Result<bool> {
    let info = env.call_method(
        manager,
        jni_str!("getPermissionInfo"),
        jni_sig!("(Ljava/lang/String;I)Landroid/content/pm/PermissionInfo;"),
        &[name.into(), 0.into()],
    );
    // The manifest also names other makers' permissions, which this headset does not know.
    if let Err(Error::JavaException) = info {
        env.exception_clear();
        return Ok(false);
    }
    let protection =
        env.call_method(info?.l()?, jni_str!("getProtection"), jni_sig!("()I"), &[])?;
    let signature = jni_sig!("(Ljava/lang/String;)I");
    let held =
        env.call_method(activity, jni_str!("checkSelfPermission"), signature, &[name.into()])?;
    Ok(protection.i()? == DANGEROUS && held.i()? != GRANTED)
}
