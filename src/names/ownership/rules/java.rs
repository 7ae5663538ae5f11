//! The Java platform. Its profiles have no paths, so packages cannot be told from the user's code.

use super::Rule;

pub const MACHINE: &str = "the Java virtual machine";

pub const OBJECTS: Rule = (MACHINE, &["libjvm.so", "libjli.so", "libjava.so", "libnio.so"]);

/// async-profiler writes `java/util/HashMap.get` or dots, and agents for perf put `L` before that.
#[rustfmt::skip]
pub const NAMES: Rule = ("Java's standard library", &[
    "java/*", "java.*", "Ljava/*", "javax/*", "javax.*", "Ljavax/*", "jdk/*", "jdk.*", "Ljdk/*",
    "sun/*", "sun.*", "Lsun/*", "com/sun/*", "com.sun.*", "Lcom/sun/*", "kotlin/*", "kotlin.*",
    "scala/*", "scala.*", "Java_java_*", "Java_jdk_*", "Java_sun_*",
]);
