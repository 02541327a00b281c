# Looks for silent corruption: writes nine tenths of the device's memory, and checks every byte of it, twice.
# A device that has less than that free fails as not checked. docs/ranks.md has more.
name: memory
ceiling: false
cases:
  - {name: memory, function: check_memory, memory_share: 0.9}
