//! Every enum of zeinfo 1.73, with the removed and driver-only words.

words! {
    /// What a payload argument holds.
    ArgType {
        LocalSize = "local_size",
        GroupCount = "group_count",
        WorkDimensions = "work_dimensions",
        GlobalSize = "global_size",
        EnqueuedLocalSize = "enqueued_local_size",
        GlobalIdOffset = "global_id_offset",
        PrivateBaseStateless = "private_base_stateless",
        BufferAddress = "buffer_address",
        BufferOffset = "buffer_offset",
        PrintfBuffer = "printf_buffer",
        ImplicitArgBuffer = "implicit_arg_buffer",
        SyncBuffer = "sync_buffer",
        RtGlobalBuffer = "rt_global_buffer",
        AssertBuffer = "assert_buffer",
        IndirectDataPointer = "indirect_data_pointer",
        ScratchPointer = "scratch_pointer",
        ByValue = "arg_byvalue",
        ByPointer = "arg_bypointer",
        ImageHeight = "image_height",
        ImageWidth = "image_width",
        ImageDepth = "image_depth",
        ImageNumMipLevels = "image_num_mip_levels",
        ImageChannelDataType = "image_channel_data_type",
        ImageChannelOrder = "image_channel_order",
        ImageArraySize = "image_array_size",
        ImageNumSamples = "image_num_samples",
        SamplerAddress = "sampler_address",
        SamplerNormalized = "sampler_normalized",
        SamplerSnapWa = "sampler_snap_wa",
        InlineSampler = "inline_sampler",
        ConstBase = "const_base",
        GlobalBase = "global_base",
        RegionGroupSize = "region_group_size" => unsupported,
        RegionGroupDimension = "region_group_dimension",
        RegionGroupWgCount = "region_group_wg_count" => unsupported,
        RegionGroupBarrierBuffer = "region_group_barrier_buffer" => unsupported,
        BufferSize = "buffer_size",
        FlatImageBaseoffset = "flat_image_baseoffset",
        FlatImageHeight = "flat_image_height",
        FlatImageWidth = "flat_image_width",
        FlatImagePitch = "flat_image_pitch",
        ImageSrgbChannelOrder = "image_srgb_channel_order" => unsupported,
        GroupSize = "group_size" => unsupported,
        ImplicitLocalIdBuffer = "implicit_local_id_buffer" => unsupported,
        VmeMbBlockType = "vme_mb_block_type" => unsupported,
        VmeSubpixelMode = "vme_subpixel_mode" => unsupported,
        VmeSadAdjustMode = "vme_sad_adjust_mode" => unsupported,
        VmeSearchPathType = "vme_search_path_type" => unsupported,
    }
}

words! {
    /// How the code reaches what a pointer argument points to.
    AddressMode {
        Stateless = "stateless",
        Stateful = "stateful",
        Bindless = "bindless",
        Slm = "slm",
        SharedLocalMemory = "shared_local_memory" => unsupported,
    }
}

words! {
    /// What a pointer argument points to.
    AddressSpace {
        Global = "global",
        Local = "local",
        Constant = "constant",
        Image = "image",
        Sampler = "sampler",
    }
}

words! {
    /// What the code does with the memory behind an argument.
    AccessType {
        ReadOnly = "readonly",
        WriteOnly = "writeonly",
        ReadWrite = "readwrite",
    }
}

words! {
    /// The shape of an image argument.
    ImageType {
        ImageBuffer = "image_buffer",
        Image1d = "image_1d",
        Image1dArray = "image_1d_array",
        Image2d = "image_2d",
        Image2dArray = "image_2d_array",
        Image3d = "image_3d",
        ImageCube = "image_cube" => unsupported,
        ImageCubeArray = "image_cube_array",
        Image2dDepth = "image_2d_depth",
        Image2dArrayDepth = "image_2d_array_depth",
        Image2dMsaa = "image_2d_msaa",
        Image2dMsaaDepth = "image_2d_msaa_depth",
        Image2dArrayMsaa = "image_2d_array_msaa",
        Image2dArrayMsaaDepth = "image_2d_array_msaa_depth",
        Image2dMedia = "image_2d_media",
        Image2dMediaBlock = "image_2d_media_block",
    }
}

words! {
    /// The kind of a sampler argument.
    SamplerType {
        Texture = "texture",
        Sample8x8 = "sample_8x8",
        Sample8x82dconvolve = "sample_8x8_2dconvolve",
        Sample8x8Erode = "sample_8x8_erode",
        Sample8x8Dilate = "sample_8x8_dilate",
        Sample8x8Minmaxfilter = "sample_8x8_minmaxfilter",
        Sample8x8Minmax = "sample_8x8_minmax" => unsupported,
        Sample8x8Centroid = "sample_8x8_centroid",
        Sample8x8BoolCentroid = "sample_8x8_bool_centroid",
        Sample8x8BoolSum = "sample_8x8_bool_sum",
        Vme = "vme",
        Ve = "ve",
        Vd = "vd",
    }
}

words! {
    /// What the per-thread payload holds.
    PerThreadArgType {
        PackedLocalIds = "packed_local_ids",
        LocalId = "local_id",
    }
}

words! {
    /// Where a per-thread buffer lives.
    MemoryType {
        Global = "global",
        Scratch = "scratch",
        Slm = "slm" => unsupported,
    }
}

words! {
    /// What a per-thread buffer is for.
    MemoryUsage {
        PrivateSpace = "private_space",
        SpillFillSpace = "spill_fill_space",
        SingleSpace = "single_space",
    }
}

words! {
    /// How an inline sampler treats coordinates outside the image.
    SamplerAddressMode {
        None = "none",
        ClampBorder = "clamp_border",
        ClampEdge = "clamp_edge",
        Repeat = "repeat",
        Mirror = "mirror",
    }
}

words! {
    /// How an inline sampler interpolates.
    SamplerFilterMode {
        Nearest = "nearest",
        Linear = "linear",
    }
}

words! {
    /// How an execution unit picks its next thread.
    ThreadSchedulingMode {
        AgeBased = "age_based",
        RoundRobin = "round_robin",
        RoundRobinStall = "round_robin_stall",
    }
}

words! {
    /// The L1 cache policy that the code was compiled for.
    CachePolicy {
        Wbp = "wbp",
        Uc = "uc",
        Wb = "wb",
        Wt = "wt",
        Ws = "ws",
    }
}
