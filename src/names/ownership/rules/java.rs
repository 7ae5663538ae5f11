//! The Java platform. Its profiles have no paths, so only names tell whose code a class is.

use super::Rule;

pub const MACHINE: &str = "the Java virtual machine";

pub const OBJECTS: Rule = (MACHINE, &["libjvm.so", "libjli.so", "libjava.so", "libnio.so"]);

/// This is the system's only in a profile that has Java's methods.
pub const RUNTIMES: Rule = (MACHINE, &["java", "jvm/*.so"]);

/// async-profiler writes `java/util/HashMap.get` or dots, and agents for perf put `L` before that.
#[rustfmt::skip]
pub const NAMES: Rule = ("Java's standard library", &[
    "java/*", "java.*", "Ljava/*", "javax/*", "javax.*", "Ljavax/*", "jdk/*", "jdk.*", "Ljdk/*",
    "sun/*", "sun.*", "Lsun/*", "com/sun/*", "com.sun.*", "Lcom/sun/*", "kotlin/*", "kotlin.*",
    "scala/*", "scala.*", "Java_java_*", "Java_jdk_*", "Java_sun_*",
]);

/// The first word of a package that is named after a domain, besides those of countries.
pub const DOMAINS: &[&str] =
    &["app", "biz", "com", "dev", "edu", "gov", "info", "net", "org", "xyz"];

/// After these second words, only the third names a project.
#[rustfmt::skip]
pub const HOSTS: &[&str] = &[
    "ac", "apache", "co", "codehaus", "com", "eclipse", "fasterxml", "github", "gitlab", "google",
    "jetbrains", "openjdk", "org", "sf", "sourceforge", "squareup",
];

/// Libraries whose `main` only starts the user's code.
#[rustfmt::skip]
pub const LAUNCHERS: &[&str] = &[
    "clojure", "com.intellij", "io.quarkus", "org.apache.catalina", "org.apache.maven",
    "org.codehaus.plexus", "org.eclipse.jdt", "org.eclipse.jetty", "org.gradle", "org.junit",
    "org.openjdk.jmh", "org.springframework", "org.testng", "sbt", "worker", "xsbt",
];

/// Further libraries, for a profile in which no main class shows which code is the user's.
#[rustfmt::skip]
pub const LIBRARIES: &[&str] = &[
    "akka", "ch.qos", "com.fasterxml", "com.google", "com.mysql", "com.squareup", "com.zaxxer",
    "groovy", "io.grpc", "io.micrometer", "io.netty", "io.vertx", "jakarta", "kotlinx", "net.bytebuddy",
    "okhttp3", "okio", "org.apache", "org.assertj", "org.codehaus", "org.eclipse", "org.h2",
    "org.hibernate", "org.jboss", "org.mockito", "org.postgresql", "org.slf4j", "reactor",
];
