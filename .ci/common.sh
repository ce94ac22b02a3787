# shellcheck shell=bash
# What the scripts of this folder install. They source this file at the top of the workspace.

# Installs a program from the Debian package of the same name, or from the one given after it.
need() {
    command -v "$1" >/dev/null && return
    local as_root=()
    [ "$(id -u)" = 0 ] || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y "${2:-$1}" >/dev/null
}

# Gives cargo the standard library of a target. Where there is micromamba, it is built from
# conda-forge's copy of the source, so that rustup need not download anything.
need_target() {
    local target=$1 version sysroot flags
    [ -d "$(rustc --print target-libdir --target "$target")" ] && return
    if ! command -v micromamba >/dev/null; then
        rustup target add "$target"
        return
    fi
    version=$(rustc --version | cut -d ' ' -f 2)
    sysroot=$PWD/target/sysroot/$version/$target
    if [ ! -d "$sysroot/lib" ]; then
        echo "Building the standard library for $target; 'rustup target add $target' would spare that."
        build_std "$target" "$version" "$sysroot"
    fi
    flags=CARGO_TARGET_$(tr 'a-z-' 'A-Z_' <<<"$target")_RUSTFLAGS
    export "$flags=--sysroot=$sysroot"
}

build_std() {
    local target=$1 version=$2 sysroot=$3
    local source=${sysroot%/*}/source staged=$sysroot/staged/rustlib/$target/lib
    local library=$source/lib/rustlib/src/rust/library
    rm -rf "$sysroot"
    [ -d "$library" ] ||
        micromamba create --quiet --yes --no-deps --prefix "$source" --channel conda-forge "rust-src=$version"
    [[ $target != *-windows-gnu ]] || need x86_64-w64-mingw32-dlltool binutils-mingw-w64-x86-64
    # A shared library would need the target's linker.
    sed -i 's/^crate-type = .*/crate-type = ["rlib"]/' "$library/std/Cargo.toml"
    RUSTC_BOOTSTRAP=1 RUSTFLAGS="-Zforce-unstable-if-unmarked --cap-lints=allow" \
        CARGO_PROFILE_RELEASE_OPT_LEVEL=0 \
        cargo build --quiet --release --locked --manifest-path "$library/sysroot/Cargo.toml" \
        --target "$target" --target-dir "$sysroot/build"
    mkdir -p "$staged"
    cp "$sysroot/build/$target"/release/deps/*.rlib "$staged"
    if [[ $target == *-windows-gnu ]]; then
        for name in rsbegin rsend; do
            RUSTC_BOOTSTRAP=1 rustc --cap-lints=allow --emit=obj --target "$target" \
                -o "$staged/$name.o" "$library/rtstartup/$name.rs"
        done
    fi
    rm -r "$sysroot/build"
    mv "$sysroot/staged" "$sysroot/lib"
}
