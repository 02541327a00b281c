"""Builds the checkout that this file is in: spack repo add spack_repo/minimove && spack install minimove"""
from pathlib import Path
from typing import List

from spack_repo.builtin.build_systems.cmake import CMakePackage
from spack_repo.builtin.build_systems.cuda import CudaPackage
from spack_repo.builtin.build_systems.rocm import ROCmPackage
from spack.package import conflicts, depends_on, variant, version


class Minimove(CMakePackage, CudaPackage, ROCmPackage):  # type: ignore[misc]
    """A Kokkos mini-app for HPC procurement, which verifies and times four data-movement kernels."""

    git = Path(__file__).resolve().parents[4].as_uri()
    version("main", branch="main")

    variant("mpi", default=True, description="Run one rank for each device of a machine")
    variant("hwloc", default=True, description="Give each rank its nearest GPU")
    variant("peers", default=True, description="Time Kokkos Kernels and the vendor's libraries too")
    variant("plots", default=True, description="Draw the report's charts")

    depends_on("cxx", type="build")
    depends_on("cmake@3.21:", type="build")
    depends_on("kokkos@3.4: +openmp")
    depends_on("kokkos-kernels", when="+peers")
    depends_on("cli11@2:")
    depends_on("nlohmann-json@3.11:")
    depends_on("yaml-cpp")
    depends_on("fmt@9:")
    depends_on("libarchive@3.4: compression=bz2lib,lzma,zlib,zstd")
    depends_on("zlib-api")
    depends_on("openssl")
    depends_on("mpi", when="+mpi")
    depends_on("hwloc@2.1:", when="+hwloc")
    depends_on("python@3.8:", type="run")
    depends_on("py-matplotlib@3.6:", type="run", when="+plots")

    for arch in CudaPackage.cuda_arch_values:
        depends_on(f"kokkos@4.5: +cuda cuda_arch={arch}", when=f"+cuda cuda_arch={arch}")
    for target in ROCmPackage.amdgpu_targets:
        depends_on(f"kokkos@4.5: +rocm amdgpu_target={target}", when=f"+rocm amdgpu_target={target}")
        for library in ("rocblas", "rocsparse", "rocprim"):
            depends_on(f"{library} amdgpu_target={target}", when=f"+rocm +peers amdgpu_target={target}")
    depends_on("kokkos ~cuda", when="~cuda")
    depends_on("kokkos ~rocm", when="~rocm")
    depends_on("amdsmi", when="+rocm")
    conflicts("+cuda", when="cuda_arch=none", msg="name the GPU, as in cuda_arch=90")
    conflicts("+cuda +rocm")

    def cmake_args(self) -> List[str]:
        arguments = [
            self.define("MINIMOVE_BUILD_TESTS", False),
            self.define_from_variant("MINIMOVE_WITH_MPI", "mpi"),
            self.define_from_variant("MINIMOVE_WITH_HWLOC", "hwloc"),
            self.define_from_variant("MINIMOVE_WITH_KOKKOS_KERNELS", "peers"),
            self.define_from_variant("MINIMOVE_WITH_VENDOR", "peers"),
            self.define("MINIMOVE_CCACHE", False),
        ]
        # With CUDA, Kokkos's own package sends the sources to nvcc.
        if self.spec.satisfies("+rocm") and not self.spec.satisfies("^kokkos +cmake_lang"):
            arguments.append(self.define("CMAKE_CXX_COMPILER", self.spec["hip"].hipcc))
        return arguments
