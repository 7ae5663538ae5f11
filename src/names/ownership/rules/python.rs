//! Python.

use super::Rule;

pub const BUILT_IN: &str = "a Python built-in";
pub const LIBRARY: &str = "Python's standard library";

/// `__init__` is the file of the frame that the interpreter puts around a constructor.
#[rustfmt::skip]
pub const FILES: &[Rule] = &[
    (BUILT_IN, &["~", "<frozen *", "<builtin>*", "<built-in>", "__init__"]),
    (LIBRARY, &[
        "lib/python?.*/*", "lib64/python?.*/*", "lib32/python?.*/*", "lib/pypy?*/*", "lib64/pypy?*/*",
        "lib-python/*", "lib_pypy/*", "python3*.zip/*",
    ]),
];

/// These are the system's only in a profile that has Python's files.
pub const RUNTIMES: Rule =
    ("the Python interpreter", &["libpython*", "python", "python?", "python?.*"]);

pub const NAMES: Rule = (
    BUILT_IN,
    &[
        "<native>",
        "<GC>",
        ":GC:",
        ":INVALID:",
        "<built-in *",
        "<method '*",
        "<function *",
        "<slot wrapper *",
    ],
);

pub const EVALUATED: &[&str] = &["<string>"];

/// What the library defines in a string that it runs, for a named tuple or a data class.
pub const GENERATED: Rule = ("code that a library generated", &["<module>*", "<lambda>*", "__*"]);

/// The library's modules, for `Lib` on Windows and for paths that start at the module.
#[rustfmt::skip]
pub const MODULES: &[&str] = &[
    "__future__", "_collections_abc", "_compat_pickle", "_compression", "_markupbase", "_py_abc",
    "_pydecimal", "_pyio", "_sitebuiltins", "_strptime", "_threading_local", "_weakrefset", "abc",
    "argparse", "ast", "asyncio", "base64", "bdb", "bisect", "bz2", "cProfile", "calendar",
    "codecs", "codeop", "collections", "colorsys", "compileall", "concurrent", "configparser",
    "contextlib", "contextvars", "copy", "copyreg", "csv", "ctypes", "curses", "dataclasses",
    "datetime", "dbm", "decimal", "difflib", "dis", "doctest", "email", "encodings", "enum",
    "filecmp", "fileinput", "fnmatch", "fractions", "ftplib", "functools", "genericpath", "getopt",
    "getpass", "gettext", "glob", "graphlib", "gzip", "hashlib", "heapq", "hmac", "html", "http",
    "imaplib", "importlib", "inspect", "io", "ipaddress", "json", "keyword", "linecache", "locale",
    "logging", "lzma", "mailbox", "mimetypes", "multiprocessing", "netrc", "ntpath", "numbers",
    "opcode", "operator", "optparse", "os", "pathlib", "pdb", "pickle", "pkgutil", "platform",
    "plistlib", "posixpath", "pprint", "pstats", "pty", "py_compile", "pydoc", "queue", "quopri",
    "random", "re", "reprlib", "runpy", "sched", "secrets", "selectors", "shelve", "shlex",
    "shutil", "signal", "site", "smtplib", "socket", "socketserver", "sqlite3", "sre_compile",
    "sre_constants", "sre_parse", "ssl", "stat", "statistics", "string", "stringprep", "struct",
    "subprocess", "sysconfig", "tarfile", "tempfile", "textwrap", "threading", "timeit", "tkinter",
    "token", "tokenize", "tomllib", "traceback", "tracemalloc", "tty", "types", "typing",
    "unittest", "urllib", "uuid", "warnings", "weakref", "webbrowser", "wsgiref", "xml", "xmlrpc",
    "zipfile", "zipimport", "zoneinfo",
];
