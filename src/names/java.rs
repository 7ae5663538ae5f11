//! Java's names, as the virtual machine and its profilers spell them.

use std::borrow::Cow;

use bstr::ByteSlice;

use super::is_shared_library;

/// The classes that the machine makes for lambdas and method handles.
const MADE_CLASSES: [&str; 2] = ["$$Lambda", "LambdaForm$"];

/// `App$$Lambda.run` for `App$$Lambda$56+0x00007f1c.1353170030.run`. Those numbers differ in each run.
pub(crate) fn without_class_address(name: &[u8]) -> Cow<'_, [u8]> {
    let found = name
        .contains(&b'$')
        .then(|| MADE_CLASSES.iter().find_map(|it| Some(name.find(it)? + it.len())));
    let Some(end) = found.flatten() else { return name.into() };
    // The kind of a handle, such as `MH`.
    let end = end + name[end..].iter().take_while(|it| it.is_ascii_uppercase()).count();
    let mut rest = &name[end..];
    while let [b'$' | b'+' | b'/' | b'.' | b'_', number @ ..] = rest
        && number.first().is_some_and(u8::is_ascii_digit)
    {
        let digits = number.strip_prefix(b"0x").unwrap_or(number);
        rest = &digits[digits.iter().take_while(|it| it.is_ascii_hexdigit()).count()..];
    }
    [&name[..end], rest].concat().into()
}

/// `(int[], java.lang.String)` for the descriptor `([ILjava/lang/String;)V`.
pub(crate) fn java_parameters(descriptor: &[u8]) -> Vec<u8> {
    let mut rest = descriptor.strip_prefix(b"(").unwrap_or_default();
    let parameters = std::iter::from_fn(|| {
        let dimensions = rest.split_off(..rest.find_not_byteset("[")?)?.len();
        let name = match rest.split_off_first()? {
            b'L' => rest.split_off(..=rest.find_byte(b';')?)?.strip_suffix(b";")?.replace("/", "."),
            b'B' => "byte".into(),
            b'C' => "char".into(),
            b'D' => "double".into(),
            b'F' => "float".into(),
            b'I' => "int".into(),
            b'J' => "long".into(),
            b'S' => "short".into(),
            b'Z' => "boolean".into(),
            _ => return None,
        };
        Some([name, b"[]".repeat(dimensions)].concat())
    });
    [b"(", &bstr::join(", ", parameters)[..], b")"].concat()
}

/// The class of a method, with its package. Profilers write `org.mill.Stone.grind`,
/// `org/mill/Stone.grind`, `void org.mill.Stone.grind(int)` or `Lorg/mill/Stone;::grind`.
pub(super) fn class_of_method(name: &[u8]) -> Option<&[u8]> {
    let class = match name.split_once_str(";::") {
        Some((class, _)) => class.strip_prefix(b"L")?,
        None => {
            let qualified = name.split_str("(").next()?.rsplit_str(" ").next()?;
            qualified.rsplit_once_str(".")?.0
        }
    };
    let is_in_name =
        |byte: &u8| byte.is_ascii_alphanumeric() || b"./$_-".contains(byte) || !byte.is_ascii();
    (class.iter().all(is_in_name) && !is_shared_library(name))
        .then_some(class)
        .filter(|class| class.first().is_some_and(|first| !b"./".contains(first)))
}

/// `App.render(int)` for `java.lang.String App.render(int)`, as the JDK's map for perf has it.
pub(super) fn without_return_type(name: &[u8]) -> &[u8] {
    let is_method = |&(kind, method): &(&[u8], &[u8])| {
        kind.find_byteset("(<:").is_none()
            && method.split_once_str("(").is_some_and(|(qualified, _)| !qualified.contains(&b' '))
            && class_of_method(method).is_some()
    };
    let split = name.ends_with(b")").then(|| name.split_once_str(" ")).flatten();
    split.filter(is_method).map_or(name, |(_, method)| method)
}

/// `org/mill/Stone` for `org.mill.Stone$Dust.settle`. A recording names no files, so this stands for
/// the file of a method. It has no suffix, because the language is not known.
pub(crate) fn class_path(method: &[u8]) -> Option<Vec<u8>> {
    let path = class_of_method(method)?.replace(".", "/");
    let start = path.rfind_byte(b'/').map_or(0, |slash| slash + 1);
    // The name of a generated class may start with `$`.
    let inner = path.get(start + 1..)?.find_byte(b'$').map(|at| start + 1 + at);
    Some(path[..inner.unwrap_or(path.len())].into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn made_classes_lose_the_numbers_of_each_version() {
        for (name, plain) in [
            ("a.App$$Lambda$1/1175962212.run", "a.App$$Lambda.run"),
            ("a.App$$Lambda$76+0x00007fc9180420d0/1353170030", "a.App$$Lambda"),
            ("a/App$$Lambda$14.0x0000000800c01200.accept", "a/App$$Lambda.accept"),
            ("a.App$$Lambda/0x00007f3a.1034.face", "a.App$$Lambda.face"),
            (
                "java.lang.invoke.LambdaForm$DMH+0x00007fc9/1003.invoke",
                "java.lang.invoke.LambdaForm$DMH.invoke",
            ),
            ("a.App.lambda$main$0", "a.App.lambda$main$0"),
        ] {
            assert_eq!(without_class_address(name.as_bytes()).as_bstr(), plain);
        }
    }

    #[test]
    fn descriptors_read_as_in_the_source() {
        assert_eq!(
            java_parameters(b"([[ILjava/util/Map$Entry;Z)J").as_bstr(),
            "(int[][], java.util.Map$Entry, boolean)"
        );
        assert_eq!(java_parameters(b"()V").as_bstr(), "()");
    }

    #[test]
    fn each_spelling_of_a_method_has_the_path_of_its_outer_class() {
        for (name, path) in [
            ("org.mill.Stone$Dust.<init>(java.lang.String)", Some("org/mill/Stone")),
            ("org/mill/Stone.grind", Some("org/mill/Stone")),
            ("java.lang.String App.render(int, a.B)", Some("App")),
            ("Lorg/mill/Stone;::grind", Some("org/mill/Stone")),
            ("jdk.proxy2.$Proxy7.get", Some("jdk/proxy2/$Proxy7")),
            ("libjvm.so", None),
            ("Thread::run.cold", None),
            ("Interpreter", None),
        ] {
            assert_eq!(class_path(name.as_bytes()), path.map(Vec::from), "{name}");
        }
    }
}
