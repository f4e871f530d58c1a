import shutil

import pytest

from heurika.export.rust.modules import inlined

pytestmark = pytest.mark.skipif(not shutil.which("cargo"), reason="Rust is not installed")

MAIN = r"""
    //! mod ghost;
    #![allow(dead_code)]
    mod outer;
    #[path = "odd/place.rs"]
    mod moved;
    #[cfg(feature = "never")]
    mod missing;
    mod inline { pub mod deep; fn main() {} }
    /* /* nested */ mod ghost; fn main() { */
    fn first<'a>(_: &'a str) -> char { '{' }
    const TEXT: &str = r#"" mod ghost; "#;
    fn main() {
        let heat = std::env::args().nth(1).unwrap();
        assert_eq!((env!("heat"), option_env!("heat")), (&*heat, Some("0.5")));
        let sum = outer::inner::A + moved::B + inline::deep::C;
        println!("{} {} Score = {}", std::env::var("mode").unwrap(), heat, sum);
    }
"""
MODULES = {
    "src/outer.rs": "\ufeffpub mod inner;\r\n// the end",
    "src/outer/inner/mod.rs": "pub const A: i32 = 1;",
    "src/odd/place.rs": "pub const B: i32 = 20;",
    "src/inline/deep.rs": "pub const C: i32 = 300;",
    "src/ghost.rs": "haunted",
}


@pytest.fixture
def crate(project):
    project.write("src/main.rs", MAIN)
    for name, text in MODULES.items():
        project.write(name, text.encode())
    return project


def test_only_declared_modules_are_inlined(crate):
    sources = []
    assert "haunted" not in inlined(crate.path / "src/main.rs", sources)
    assert len(sources) == 5


def test_a_cargo_project_becomes_one_file_with_its_parameters(crate, alone):
    crate.write("Cargo.toml", '[package]\nname = "ahc"\nversion = "0.1.0"\nedition = "2024"\n')
    crate.solver(
        build="cargo build --offline --target-dir target",
        command="target/debug/ahc {heat}",
        params="mode = 'a\"\\é'\nheat = 0.5",
    )
    assert crate.json("export", "-o", "out.rs")["details"]["answers"] == "identical"
    assert alone(crate.path / "out.rs", "") == 'a"\\é 0.5 Score = 321\n'


@pytest.mark.parametrize("source", ['version = "0.1", features = ["extra"]', 'path = "registry/mine"'])
def test_a_crate_must_come_from_the_registry(project, monkeypatch, source):
    project.write(
        "registry/mine/Cargo.toml", '[package]\nname = "mine"\nversion = "0.1.0"\n[features]\nextra = []'
    )
    project.write("registry/mine/src/lib.rs", "pub const A: i32 = 1;")
    project.write("registry/mine/.cargo-checksum.json", '{"files": {}}')
    project.write(
        "cargo/config.toml", '[source]\ncrates-io.replace-with = "here"\nhere.directory = "registry"'
    )
    monkeypatch.setenv("CARGO_HOME", str(project.path / "cargo"))
    package = '[package]\nname = "ahc"\nversion = "0.1.0"\nedition = "2021"\n'
    project.write("Cargo.toml", f"{package}[dependencies]\nmine = {{ {source} }}\n")
    project.write("src/main.rs", 'fn main() { println!("Score = {}", mine::A); }')
    project.solver(build="cargo build --offline --target-dir target", command="target/debug/ahc")
    if "path" in source:
        assert "Compiling failed" in project.refusal("export", "-o", "out.rs")
    else:
        project.call("export", "-o", "out.rs")
