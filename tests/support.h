// Assertions and paths for the tests of every layer.
#pragma once

#include <quadrille/base/error.h>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <string>

/// Expects a quadrille::Error whose message contains `text`.
#define EXPECT_ERROR(statement, text)                                                                        \
  EXPECT_THAT([&] { statement; }, testing::ThrowsMessage<quadrille::Error>(testing::HasSubstr(text)))

/// The path of the file or directory `name` in the external test data, which may be absent.
inline std::filesystem::path get_test_data_path(const std::string &name) {
  const char *directory = std::getenv("QUADRILLE_TEST_DATA");
  return std::filesystem::path(directory != nullptr ? directory : "no-test-data") / name;
}
