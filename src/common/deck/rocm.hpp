// The decks and call logs of rocBLAS and rocSPARSE.
#pragma once

#include <map>

#include "common/deck/axes.hpp"

namespace minimove::driver {

/// The upstream functions that miniMove has.
inline const Names rocblas_functions{
    "swap",           "swap_batched",        "swap_strided_batched", "set_get_vector", "set_get_vector_async",
    "set_get_matrix", "set_get_matrix_async"};
inline const Names rocsparse_functions{"hybmv", "csr2hyb", "hyb2csr", "identity", "inverse_permutation"};

/// One expanded upstream test: a single value for each field.
using RocmTest = std::map<std::string, NodePtr>;

/// How many tests name each function that is not ours.
using ForeignTests = std::map<std::string, size_t>;

/// In one line; empty if there are none.
std::string describe(const ForeignTests& foreign);

/// Whether a document is in the ROCm dialect: a map with `Tests`, or a log's bare list.
bool is_rocm_document(const NodePtr& document);

/// Expands the tests of our functions as upstream does, without duplicates, and only counts the others.
std::vector<RocmTest> expand_rocm(const std::vector<NodePtr>& documents, ForeignTests& foreign);

/// As expand_rocm, for a file of rocblas-bench's --data. `layout_path` is the rocblas_common.yaml that it was
/// made with. Throws InputError.
std::vector<RocmTest> read_binary_tests(const std::string& path, const std::string& layout_path,
                                        ForeignTests& foreign);

/// Whether an upstream function is one of ours.
bool is_our_rocm_function(const std::string& name);

/// The same test as an entry of our own dialect.
NodePtr translate_rocm(const RocmTest& test, const std::string& matrices_directory);

}  // namespace minimove::driver
