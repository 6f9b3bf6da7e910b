# Cargo starts each test binary through this script: runner.sh PACKAGE BINARY [ARGUMENT...]
#
# libtest writes JSON only if RUSTC_BOOTSTRAP is set. Set for cargo, that would unlock unstable
# features and rebuild the crates that watch it, so it is set here, for the binary alone.
package=$1 binary=$2
shift 2
# Cargo's own colour is off already, and programs under test would obey this.
unset NO_COLOR

case $binary in
*/rust_out)
    # A doctest. Rustdoc leaves this out under a runner, and merged doctests then share a process.
    RUSTDOC_DOCTEST_BIN_PATH=$binary exec "$binary" "$@"
    ;;
esac
[ -z "$package" ] || [ "$package" = "$CARGO_PKG_NAME" ] || exit 0

# The process number tells our marks from those of a run that a test starts.
if LC_ALL=C grep -qF 'only accepted on the nightly compiler' "$binary"; then
    printf '\nrepodoctor %s list %s\n' $$ "$binary"
    "$binary" --list --format=terse "$@"
    printf '\nrepodoctor %s json %s\n' $$ "$binary"
    if [ -z "${RUST_BACKTRACE+set}" ]; then
        export RUST_BACKTRACE=1 RUST_LIB_BACKTRACE="${RUST_LIB_BACKTRACE-0}"
    fi
    unset RUST_TEST_NOCAPTURE
    # Any value does for libtest. For a rustc that a test starts, this one names a crate.
    RUSTC_BOOTSTRAP=${RUSTC_BOOTSTRAP-repodoctor} "$binary" -Zunstable-options --format=json "$@"
else
    printf '\nrepodoctor %s text %s\n' $$ "$binary"
    "$binary" "$@"
fi
status=$?
printf '\nrepodoctor %s exit %s\n' $$ $status
exit $status
