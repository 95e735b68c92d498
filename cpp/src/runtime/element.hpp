// From a run-time element type to a compile-time one.
#pragma once

#include <cstdint>

#include "hanbetsu/data.hpp"

namespace hanbetsu {

/// Calls body(data) with `data` as a pointer to its real type.
template <class Body>
[[gnu::always_inline]] inline decltype(auto) with_element(Element element, const void* data,
                                                          const Body& body) {
  switch (element) {
    case Element::float32:
      return body(static_cast<const float*>(data));
    case Element::int64:
      return body(static_cast<const std::int64_t*>(data));
    case Element::int32:
      return body(static_cast<const std::int32_t*>(data));
    case Element::int16:
      return body(static_cast<const std::int16_t*>(data));
    case Element::int8:
      return body(static_cast<const std::int8_t*>(data));
    case Element::uint64:
      return body(static_cast<const std::uint64_t*>(data));
    case Element::uint32:
      return body(static_cast<const std::uint32_t*>(data));
    case Element::uint16:
      return body(static_cast<const std::uint16_t*>(data));
    case Element::uint8:
      return body(static_cast<const std::uint8_t*>(data));
    default:
      return body(static_cast<const double*>(data));
  }
}

/// The address `count` values on.
inline const std::byte* address_of(const void* data, Element element, std::ptrdiff_t count) {
  return with_element(element, data, [count](const auto* values) {
    return reinterpret_cast<const std::byte*>(values + count);
  });
}

}  // namespace hanbetsu
