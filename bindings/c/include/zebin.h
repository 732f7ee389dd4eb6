// The runtime side of zebin: select, read, link and launch Intel GPU binaries.
// Generated from the Rust sources by `UPDATE_HEADER=1 cargo test -p zebin-c`.
//
// Errors    Each call returns a ZebinStatus; zebin_last_error() says why. Outputs are written only on
//           ZEBIN_STATUS_OK, and a size also on ZEBIN_STATUS_BUFFER_TOO_SMALL. A null pointer is an
//           error, except for an array of length 0. No panic crosses this interface.
// Lifetime  A module borrows the caller's bytes, which must stay unchanged until zebin_module_close().
//           Each ZebinText and ZebinBytes that a module hands out lives as long as the module.
// Threads   Any number of threads may use one module at once; only closing it must be exclusive.
// Text      Input is NUL-terminated UTF-8. A ZebinText is UTF-8 with a length and no terminator.

#ifndef ZEBIN_H
#define ZEBIN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// How a call ended.
typedef enum ZebinStatus {
  // The call succeeded.
  ZEBIN_STATUS_OK = 0,
  // A pointer is null, or the request makes no sense.
  ZEBIN_STATUS_INVALID_INPUT,
  // The bytes are some other format.
  ZEBIN_STATUS_NOT_ZEBIN,
  // The bytes are damaged.
  ZEBIN_STATUS_MALFORMED,
  // The input is past a size limit.
  ZEBIN_STATUS_LIMIT,
  // No device, kernel or symbol has that name or index.
  ZEBIN_STATUS_NOT_FOUND,
  // The output needs more room; its size was written.
  ZEBIN_STATUS_BUFFER_TOO_SMALL,
  // This library has a fault.
  ZEBIN_STATUS_INTERNAL,
} ZebinStatus;

// What a `ZebinSegment` holds.
typedef enum ZebinSegmentKind {
  // One kernel, or the exported functions.
  ZEBIN_SEGMENT_KIND_CODE,
  // The constants.
  ZEBIN_SEGMENT_KIND_CONSTANTS,
  // The variables.
  ZEBIN_SEGMENT_KIND_VARIABLES,
  // The printf strings. They stay on the host, so their address is a host pointer.
  ZEBIN_SEGMENT_KIND_STRINGS,
} ZebinSegmentKind;

// What the driver does with a file. The better verdict sorts first.
typedef enum ZebinVerdict {
  // It loads the machine code as it is.
  ZEBIN_VERDICT_NATIVE,
  // It compiles the embedded intermediate code again, silently and slowly.
  ZEBIN_VERDICT_RECOMPILED,
  // It refuses the module or one of its kernels, or aborts the process.
  ZEBIN_VERDICT_REJECTED,
} ZebinVerdict;

// Which member of a `ZebinArgument` counts.
typedef enum ZebinArgumentKind {
  // The member `buffer` counts.
  ZEBIN_ARGUMENT_KIND_BUFFER = 0,
  // The member `value` counts.
  ZEBIN_ARGUMENT_KIND_VALUE,
  // The member `local_bytes` counts.
  ZEBIN_ARGUMENT_KIND_LOCAL,
  // The member `image` counts.
  ZEBIN_ARGUMENT_KIND_IMAGE,
  // The member `sampler` counts.
  ZEBIN_ARGUMENT_KIND_SAMPLER,
} ZebinArgumentKind;

// An open zebin.
typedef struct ZebinModule ZebinModule;

// UTF-8 without a terminator. `data` is never null.
typedef struct ZebinText {
  // The first byte.
  const char *data;
  // The length in bytes.
  size_t size;
} ZebinText;

// Borrowed bytes.
typedef struct ZebinBytes {
  // The first byte.
  const uint8_t *data;
  // The length.
  size_t size;
} ZebinBytes;

// What a runtime must provide to launch a kernel, after following its calls.
//
// The sizes are those that Intel's driver reports.
typedef struct ZebinRequirements {
  // The number of work items in a thread.
  uint32_t simd;
  // The number of registers that each thread has.
  uint32_t grf;
  // The shared local memory of a work group, without that of arguments.
  uint32_t slm_bytes;
  // The private memory of a thread.
  uint32_t private_bytes;
  // The memory in which a thread keeps what does not fit its registers.
  uint32_t spill_bytes;
  // The scratch space to allocate for each thread, in slots 0 and 1.
  uint32_t scratch_bytes[2];
  // The memory to allocate for each thread behind the `private_base_stateless` argument.
  uint32_t private_buffer_bytes;
  // The number of hardware barriers.
  uint32_t barriers;
  // The number of arguments that the source declares.
  uint32_t argument_count;
  // The size of the cross-thread payload.
  uint32_t payload_bytes;
  // The size of each thread's local ids.
  uint32_t per_thread_bytes;
  // It can reach `printf`, even if only through a function pointer.
  bool needs_printf_buffer;
  // It can reach an assertion.
  bool needs_assert_buffer;
  // It can reach a global barrier.
  bool needs_sync_buffer;
  // It can reach ray tracing.
  bool needs_ray_tracing;
  // It reads the implicit arguments buffer.
  bool needs_implicit_args;
} ZebinRequirements;

// One kernel.
typedef struct ZebinKernel {
  // Its name as stored.
  struct ZebinText name;
  // Its machine code, unlinked and without padding.
  struct ZebinBytes code;
  // What a runtime must provide to launch it.
  struct ZebinRequirements requirements;
  // The number of arguments that the module has declarations for. It is 0 if there are none.
  size_t declared_count;
  // The number of fields in its payload.
  size_t field_count;
} ZebinKernel;

// One argument as the source declares it.
typedef struct ZebinDeclaration {
  // Its name, or nothing.
  struct ZebinText name;
  // Its type and size, such as `int*;8`.
  struct ZebinText type_name;
  // Its address space, such as `__global`.
  struct ZebinText address_qualifier;
  // Its access, such as `__read_only`, or `NONE`.
  struct ZebinText access_qualifier;
  // Its qualifiers, such as `restrict const`, or `NONE`.
  struct ZebinText type_qualifiers;
} ZebinDeclaration;

// One field of the cross-thread payload. Words are those of the zeinfo, and empty when absent.
typedef struct ZebinField {
  // What it holds, such as `arg_bypointer`.
  struct ZebinText arg_type;
  // How a pointer is addressed, such as `stateless`.
  struct ZebinText addrmode;
  // What a pointer points to, such as `global`.
  struct ZebinText addrspace;
  // Its byte offset.
  int32_t offset;
  // Its size in bytes.
  int32_t size;
  // The argument that it belongs to, or -1.
  int32_t arg_index;
  // The binding table entry of that argument, or -1.
  int32_t bti_value;
} ZebinField;

// The work items of a launch. Unused dimensions have size 1 and offset 0.
typedef struct ZebinNdRange {
  // The number of dimensions, from 1 to 3.
  uint32_t dimensions;
  // The number of work items in a work group.
  uint32_t local_size[3];
  // The number of work items in all, which is a multiple of `local_size`.
  uint64_t global_size[3];
  // The first global id.
  uint64_t global_offset[3];
} ZebinNdRange;

// A pointer argument.
typedef struct ZebinBuffer {
  // Its GPU address.
  uint64_t address;
  // Its size in bytes, for kernels that check bounds.
  uint64_t size;
  // The handle of its surface state, for bindless kernels.
  uint64_t handle;
  // How far `address` is past the base of that surface.
  uint32_t surface_offset;
} ZebinBuffer;

// An image argument.
typedef struct ZebinImage {
  // The handle of its surface state, for bindless kernels.
  uint64_t handle;
  // Its width, height and depth in pixels.
  uint32_t extent[3];
  // The number of images in an array.
  uint32_t array_size;
  // The number of mip levels.
  uint32_t mip_levels;
  // The number of samples in a pixel.
  uint32_t samples;
  // OpenCL's number for the channel order.
  uint32_t channel_order;
  // OpenCL's number for the channel type.
  uint32_t channel_type;
} ZebinImage;

// A sampler argument.
typedef struct ZebinSampler {
  // The handle of its state, for bindless kernels.
  uint64_t handle;
  // The addressing mode, as the kernel language numbers it.
  uint32_t address_mode;
  // It is not zero if coordinates are normalised.
  uint32_t normalized;
  // It is all ones if coordinates must be snapped.
  uint32_t snap;
} ZebinSampler;

// The value of one explicit argument.
typedef struct ZebinArgument {
  // A `ZebinArgumentKind`.
  uint32_t kind;
  // The size of a pointer to shared local memory.
  uint32_t local_bytes;
  // The bytes of a scalar, a vector or a struct.
  struct ZebinBytes value;
  // A pointer to global or constant memory.
  struct ZebinBuffer buffer;
  // An image.
  struct ZebinImage image;
  // A sampler.
  struct ZebinSampler sampler;
} ZebinArgument;

// The GPU addresses of what the runtime provides. Leave at 0 what the kernel does not need.
typedef struct ZebinAddresses {
  // The printf buffer.
  uint64_t printf_buffer;
  // The assert buffer.
  uint64_t assert_buffer;
  // The buffer for global barriers.
  uint64_t sync_buffer;
  // The ray tracing globals.
  uint64_t ray_tracing;
  // Private memory outside scratch space.
  uint64_t private_buffer;
  // Scratch space, for kernels that take its address.
  uint64_t scratch;
  // The payload itself, for kernels that take its address.
  uint64_t payload;
  // The implicit arguments buffer, for kernels that take its address.
  uint64_t implicit_args;
  // The table of local ids that the implicit arguments point to.
  uint64_t local_id_table;
  // The constants segment.
  struct ZebinBuffer constants;
  // The variables segment.
  struct ZebinBuffer variables;
  // The handle of sampler state 0, for bindless inline samplers. The others follow it.
  uint64_t inline_samplers;
  // The size of one sampler state.
  uint32_t sampler_state_bytes;
} ZebinAddresses;

// One launch of a kernel.
typedef struct ZebinLaunch {
  // The work items.
  struct ZebinNdRange range;
  // The explicit arguments, in order.
  const struct ZebinArgument *arguments;
  // Their number.
  size_t argument_count;
  // The memory that the runtime provides.
  struct ZebinAddresses addresses;
} ZebinLaunch;

// The sizes of the two arrays in a `ZebinPlacement`.
typedef struct ZebinLinkInfo {
  // The number of allocations to make.
  size_t segment_count;
  // The number of names that the module uses but does not define.
  size_t import_count;
} ZebinLinkInfo;

// One allocation that a module needs.
typedef struct ZebinSegment {
  // What it holds.
  enum ZebinSegmentKind kind;
  // The kernel's name, or the data section's.
  struct ZebinText name;
  // Its size in bytes.
  uint64_t size;
} ZebinSegment;

// Where a global variable or an exported function is.
typedef struct ZebinGlobal {
  // The index of its segment.
  size_t segment;
  // Its offset there.
  uint64_t offset;
  // Its size in bytes.
  uint64_t size;
} ZebinGlobal;

// The addresses that relocations resolve to.
typedef struct ZebinPlacement {
  // The address of each segment, by index.
  const uint64_t *segments;
  // Their number.
  size_t segment_count;
  // The address of each import, by index.
  const uint64_t *imports;
  // Their number.
  size_t import_count;
  // The value of `__SubDeviceID`, or 0 to leave it alone.
  uint64_t work_partition;
} ZebinPlacement;

// The driver's choice for one device.
typedef struct ZebinSelection {
  // What the Level Zero driver does.
  enum ZebinVerdict verdict;
  // What the OpenCL driver does.
  enum ZebinVerdict opencl_verdict;
  // The part of the input that it takes: a zebin if the verdict is native.
  struct ZebinBytes bytes;
  // The name of that archive member, or nothing. It ends in a NUL.
  char member[32];
  // The reason for the verdict. It ends in a NUL, and is cut if it is long.
  char reason[512];
} ZebinSelection;

// A module's notes and counts. A note that is absent is -1, or empty.
typedef struct ZebinModuleInfo {
  // The exact device, as `architecture << 22 | release << 14 | revision`.
  int64_t ip_version;
  // Note 1 names the product family.
  int64_t product_family;
  // Note 2 names the gfx core.
  int64_t gfx_core;
  // Note 3 names the generator, and can limit the steppings.
  int64_t target_metadata;
  // Note 4 repeats the version of the zeinfo.
  struct ZebinText zeinfo_version;
  // Note 5 gives the calling convention.
  int64_t visa_abi_version;
  // Note 7 says how far to trust the claim that a kernel touches only its arguments.
  int64_t access_detection_version;
  // Note 8 gives the layout of the implicit arguments buffer. Without it, the layout is 0.
  int64_t iab_version;
  // The embedded SPIR-V, if any.
  struct ZebinBytes spirv;
  // Kernels are numbered from 0, in the order of the zeinfo.
  size_t kernel_count;
} ZebinModuleInfo;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Returns why this thread's last failing call failed. It is never null, and lives until the next
// such call.
const char *zebin_last_error(void);

// Finds a kernel's index by its stored name.
enum ZebinStatus zebin_kernel_find(const struct ZebinModule *module,
                                   const char *name,
                                   size_t *kernel);

// Describes a kernel.
enum ZebinStatus zebin_kernel_info(const struct ZebinModule *module,
                                   size_t kernel,
                                   struct ZebinKernel *info);

// Gives the declaration of one argument.
enum ZebinStatus zebin_kernel_declaration(const struct ZebinModule *module,
                                          size_t kernel,
                                          size_t index,
                                          struct ZebinDeclaration *declaration);

// Gives one field of the payload.
enum ZebinStatus zebin_kernel_field(const struct ZebinModule *module,
                                    size_t kernel,
                                    size_t index,
                                    struct ZebinField *field);

// Lays out the cross-thread payload, and gives the shared local memory with that of the arguments.
enum ZebinStatus zebin_launch_payload(const struct ZebinModule *module,
                                      size_t kernel,
                                      const struct ZebinLaunch *launch,
                                      uint8_t *buffer,
                                      size_t capacity,
                                      size_t *size,
                                      uint32_t *slm_bytes);

// Lays out the implicit arguments buffer, in the layout that the module's note selects.
enum ZebinStatus zebin_launch_implicit_args(const struct ZebinModule *module,
                                            size_t kernel,
                                            const struct ZebinLaunch *launch,
                                            uint8_t *buffer,
                                            size_t capacity,
                                            size_t *size);

// Lays out the per-thread payloads of one work group.
enum ZebinStatus zebin_launch_local_ids(const struct ZebinModule *module,
                                        size_t kernel,
                                        const struct ZebinNdRange *range,
                                        uint8_t *buffer,
                                        size_t capacity,
                                        size_t *size);

// Lays out the table of local ids that the implicit arguments point to.
enum ZebinStatus zebin_launch_local_id_table(const struct ZebinModule *module,
                                             size_t kernel,
                                             const struct ZebinNdRange *range,
                                             uint8_t *buffer,
                                             size_t capacity,
                                             size_t *size);

// Turns a device's printf buffer into NUL-terminated text; `size` counts the terminator.
//
// `strings_address` is the address that the strings segment was linked to.
enum ZebinStatus zebin_printf_decode(const struct ZebinModule *module,
                                     uint64_t strings_address,
                                     const uint8_t *data,
                                     size_t data_size,
                                     char *text,
                                     size_t capacity,
                                     size_t *size);

// Resolves the symbols. It fails where the driver's linker would.
enum ZebinStatus zebin_link_info(const struct ZebinModule *module, struct ZebinLinkInfo *info);

// Describes one segment.
enum ZebinStatus zebin_link_segment(const struct ZebinModule *module,
                                    size_t index,
                                    struct ZebinSegment *segment);

// Names one import.
enum ZebinStatus zebin_link_import(const struct ZebinModule *module,
                                   size_t index,
                                   struct ZebinText *name);

// Finds a global variable or exported function by its host name or else its device name.
enum ZebinStatus zebin_link_global(const struct ZebinModule *module,
                                   const char *name,
                                   struct ZebinGlobal *global);

// Fills `memory` with one segment, and applies its relocations.
enum ZebinStatus zebin_link_load(const struct ZebinModule *module,
                                 size_t segment,
                                 const struct ZebinPlacement *placement,
                                 uint8_t *memory,
                                 size_t size);

// Picks the module for a device from a zebin or a fat archive. A rejection is a verdict, not an
// error.
//
// `device` is an acronym, an IP version, a PCI id such as "0x56a0", or a product name.
enum ZebinStatus zebin_select(const uint8_t *data,
                              size_t size,
                              const char *device,
                              struct ZebinSelection *selection);

// Opens and decodes one zebin, without copying it.
enum ZebinStatus zebin_module_open(const uint8_t *data, size_t size, struct ZebinModule **module);

// Frees a module.
enum ZebinStatus zebin_module_close(struct ZebinModule *module);

// Describes a module.
enum ZebinStatus zebin_module_info(const struct ZebinModule *module, struct ZebinModuleInfo *info);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* ZEBIN_H */
