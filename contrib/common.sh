# shellcheck shell=bash
# Functions and variables of the scripts that build Quadrille. Messages go to standard error.

root=$(realpath -- "$(dirname -- "${BASH_SOURCE[0]}")/..")
PATH=$PATH:/usr/local/cuda/bin

# install_packages PURPOSE...: installs the missing packages that contrib/packages.txt lists for those purposes.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "There is no apt here, so nothing is installed. See docs/installation.md for what is needed."
    return
  fi
  local purpose package missing=() as_root=()
  for purpose in "$@"; do
    while read -r package; do
      [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
    done < <(awk -v purpose="$purpose" '$1 == purpose { print $2 }' "$root/contrib/packages.txt")
  done
  ((${#missing[@]} > 0)) || return 0

  echo "Installing with apt: ${missing[*]}"
  if ((EUID != 0)); then
    as_root=(sudo)
  fi
  if ! "${as_root[@]}" apt-get -qq update || ! "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get -qq install --no-install-recommends "${missing[@]}"; then
    echo "quadrille: the installation failed. As root, run: apt-get install ${missing[*]}"
    exit 1
  fi
} >&2

# Succeeds if there is a GPU to build for, and QUADRILLE_GPU=OFF does not forbid it.
use_gpu() {
  [[ ${QUADRILLE_GPU:-} != OFF ]] && nvidia-smi -L &>/dev/null || return 1
  command -v nvcc >/dev/null && return
  echo "There is a GPU but no nvcc, so this runs on the CPU. Install the CUDA toolkit to use the GPU." >&2
  return 1
}

get_compute_capability() { nvidia-smi --query-gpu=compute_cap --format=csv,noheader --id=0 | tr -d .; }

# provide_kokkos COMPUTE_CAPABILITY: exports Kokkos_ROOT, and builds a CUDA Kokkos unless it names one already.
provide_kokkos() {
  if [[ -z ${Kokkos_ROOT:-} ]]; then
    Kokkos_ROOT=$root/build-kokkos/sm_$1
    # The script determines the version and the options, so an installation by another revision of it is replaced.
    local checksum
    checksum=$(sha256sum <"$root/contrib/build-kokkos")
    if [[ ! -f $Kokkos_ROOT/complete || $(<"$Kokkos_ROOT/complete") != "$checksum" ]]; then
      rm -rf -- "$Kokkos_ROOT"
      "$root/contrib/build-kokkos" "$Kokkos_ROOT" "$1"
      echo "$checksum" >"$Kokkos_ROOT/complete"
    fi
  fi
  Kokkos_ROOT=$(realpath -- "$Kokkos_ROOT")
  export Kokkos_ROOT
} >&2

# Compiling a source that includes deal.II takes up to 2 GB.
if [[ -z ${CMAKE_BUILD_PARALLEL_LEVEL:-} ]]; then
  CMAKE_BUILD_PARALLEL_LEVEL=$(awk -v cores="$(nproc)" \
    '/^MemTotal/ { jobs = int($2 / 2e6 + 0.5); print (jobs < 1 ? 1 : jobs < cores ? jobs : cores) }' /proc/meminfo)
  export CMAKE_BUILD_PARALLEL_LEVEL
fi
