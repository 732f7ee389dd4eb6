---
version:         '1.73'
kernels:
  - name:            add
    user_attributes:
      intel_reqd_workgroup_walk_order: [ 0, 1, 2 ]
    execution_env:
      disable_mid_thread_preemption: true
      grf_count:       128
      has_no_stateless_write: true
      inline_data_payload_size: 32
      offset_to_skip_per_thread_data_load: 192
      simd_size:       32
      subgroup_independent_forward_progress: true
      eu_thread_count: 8
    payload_arguments:
      - arg_type:        global_id_offset
        offset:          0
        size:            12
      - arg_type:        enqueued_local_size
        offset:          12
        size:            12
      - arg_type:        arg_bypointer
        offset:          24
        size:            8
        arg_index:       0
        addrmode:        stateless
        addrspace:       global
        access_type:     readonly
      - arg_type:        arg_bypointer
        offset:          32
        size:            8
        arg_index:       1
        addrmode:        stateless
        addrspace:       global
        access_type:     readonly
      - arg_type:        arg_bypointer
        offset:          40
        size:            8
        arg_index:       2
        addrmode:        stateless
        addrspace:       global
        access_type:     readwrite
      - arg_type:        arg_byvalue
        offset:          48
        size:            4
        arg_index:       3
      - arg_type:        buffer_offset
        offset:          52
        size:            4
        arg_index:       0
      - arg_type:        buffer_offset
        offset:          56
        size:            4
        arg_index:       1
      - arg_type:        buffer_offset
        offset:          60
        size:            4
        arg_index:       2
      - arg_type:        arg_bypointer
        offset:          64
        size:            4
        arg_index:       0
        addrmode:        bindless
        addrspace:       global
        access_type:     readonly
      - arg_type:        arg_bypointer
        offset:          68
        size:            4
        arg_index:       1
        addrmode:        bindless
        addrspace:       global
        access_type:     readonly
      - arg_type:        arg_bypointer
        offset:          72
        size:            4
        arg_index:       2
        addrmode:        bindless
        addrspace:       global
        access_type:     readwrite
    per_thread_payload_arguments:
      - arg_type:        local_id
        offset:          0
        size:            192
  - name:            reduce
    user_attributes:
      intel_reqd_workgroup_walk_order: [ 0, 1, 2 ]
      reqd_work_group_size: [ 64, 1, 1 ]
    execution_env:
      barrier_count:   1
      disable_mid_thread_preemption: true
      grf_count:       128
      has_no_stateless_write: true
      inline_data_payload_size: 32
      offset_to_skip_per_thread_data_load: 192
      required_work_group_size: [ 64, 1, 1 ]
      simd_size:       32
      slm_size:        256
      subgroup_independent_forward_progress: true
      eu_thread_count: 8
    payload_arguments:
      - arg_type:        global_id_offset
        offset:          0
        size:            12
      - arg_type:        arg_bypointer
        offset:          16
        size:            8
        arg_index:       2
        addrmode:        slm
        addrspace:       local
        access_type:     readwrite
        slm_alignment:   4
      - arg_type:        arg_bypointer
        offset:          24
        size:            8
        arg_index:       0
        addrmode:        stateless
        addrspace:       global
        access_type:     readonly
      - arg_type:        arg_bypointer
        offset:          32
        size:            8
        arg_index:       1
        addrmode:        stateless
        addrspace:       global
        access_type:     readwrite
      - arg_type:        arg_bypointer
        offset:          40
        size:            4
        arg_index:       0
        addrmode:        bindless
        addrspace:       global
        access_type:     readonly
      - arg_type:        arg_bypointer
        offset:          44
        size:            4
        arg_index:       1
        addrmode:        bindless
        addrspace:       global
        access_type:     readwrite
    per_thread_payload_arguments:
      - arg_type:        local_id
        offset:          0
        size:            192
kernels_misc_info:
  - name:            add
    args_info:
      - index:           0
        name:            a
        address_qualifier: __global
        access_qualifier: NONE
        type_name:       'float*;8'
        type_qualifiers: const
      - index:           1
        name:            b
        address_qualifier: __global
        access_qualifier: NONE
        type_name:       'float*;8'
        type_qualifiers: const
      - index:           2
        name:            sum
        address_qualifier: __global
        access_qualifier: NONE
        type_name:       'float*;8'
        type_qualifiers: NONE
      - index:           3
        name:            count
        address_qualifier: __private
        access_qualifier: NONE
        type_name:       'int;4'
        type_qualifiers: NONE
  - name:            reduce
    args_info:
      - index:           0
        name:            in
        address_qualifier: __global
        access_qualifier: NONE
        type_name:       'float*;8'
        type_qualifiers: const
      - index:           1
        name:            out
        address_qualifier: __global
        access_qualifier: NONE
        type_name:       'float*;8'
        type_qualifiers: NONE
      - index:           2
        name:            extra
        address_qualifier: __local
        access_qualifier: NONE
        type_name:       'float*;8'
        type_qualifiers: NONE
...
