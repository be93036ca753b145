// The entry points for samplers.
#include <string.h>

#include "api/image.h"
#include "api/query.h"

cl_sampler clCreateSampler(cl_context context, cl_bool normalized_coords,
                           cl_addressing_mode addressing_mode, cl_filter_mode filter_mode,
                           cl_int *errcode_ret)
{
    Sampler *sampler = NULL;
    cl_int status = CL_SUCCESS;
    if (check_handle(&status, context, OBJECT_CONTEXT) &&
        check_context_has_images(&status, context) &&
        REQUIRE(&status, normalized_coords == CL_TRUE || normalized_coords == CL_FALSE,
                CL_INVALID_VALUE, "whether coordinates are normalized is neither true nor false") &&
        REQUIRE(&status,
                addressing_mode >= CL_ADDRESS_NONE && addressing_mode <= CL_ADDRESS_MIRRORED_REPEAT,
                CL_INVALID_VALUE, "0x%x is not an addressing mode", addressing_mode) &&
        REQUIRE(&status, filter_mode == CL_FILTER_NEAREST || filter_mode == CL_FILTER_LINEAR,
                CL_INVALID_VALUE, "0x%x is not a filter mode", filter_mode)) {
        sampler = sampler_create(context, normalized_coords, addressing_mode, filter_mode);
        check_allocated(&status, sampler);
    }
    return conclude(sampler, status, errcode_ret);
}

cl_sampler clCreateSamplerWithProperties(cl_context context,
                                         const cl_sampler_properties *sampler_properties,
                                         cl_int *errcode_ret)
{
    // In the order of their names' values.
    cl_uint values[] = {CL_TRUE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST};
    bool is_given[COUNT_OF(values)] = {false};
    const cl_sampler_properties *list = sampler_properties;
    size_t length = 0;
    cl_int status = CL_SUCCESS;
    if (!check_handle(&status, context, OBJECT_CONTEXT)) {
        return conclude(NULL, status, errcode_ret);
    }
    for (; list && list[length] != 0; length += 2) {
        cl_sampler_properties index = list[length] - CL_SAMPLER_NORMALIZED_COORDS;
        if (!REQUIRE(&status, index < COUNT_OF(values) && !is_given[index], CL_INVALID_VALUE,
                     "sampler property 0x%lx is unknown, or given twice",
                     (unsigned long)list[length])) {
            return conclude(NULL, status, errcode_ret);
        }
        is_given[index] = true;
        values[index] = (cl_uint)MIN(list[length + 1], CL_UINT_MAX);
    }
    Sampler *sampler = clCreateSampler(context, values[0], values[1], values[2], errcode_ret);
    if (sampler && list) {
        sampler->property_count = length + 1;
        memcpy(sampler->property_list, list, sampler->property_count * sizeof *list);
    }
    return sampler;
}

cl_int clRetainSampler(cl_sampler sampler)
{
    return retain_handle(sampler, OBJECT_SAMPLER);
}

cl_int clReleaseSampler(cl_sampler sampler)
{
    cl_int status = CL_SUCCESS;
    if (check_handle(&status, sampler, OBJECT_SAMPLER)) {
        sampler_release(sampler);
    }
    return status;
}

cl_int clGetSamplerInfo(cl_sampler sampler, cl_sampler_info param_name, size_t param_value_size,
                        void *param_value, size_t *param_value_size_ret)
{
    const Query query = {param_name, param_value_size, param_value, param_value_size_ret};
    cl_int status = CL_SUCCESS;
    if (!check_handle(&status, sampler, OBJECT_SAMPLER)) {
        return status;
    }
    switch (param_name) {
    case CL_SAMPLER_REFERENCE_COUNT:
        return answer_references(&query, &sampler->object);
    case CL_SAMPLER_CONTEXT:
        return answer_pointer(&query, sampler->context);
    case CL_SAMPLER_NORMALIZED_COORDS:
        return answer_uint(&query, sampler->normalized);
    case CL_SAMPLER_ADDRESSING_MODE:
        return answer_uint(&query, sampler->addressing);
    case CL_SAMPLER_FILTER_MODE:
        return answer_uint(&query, sampler->filter);
    case CL_SAMPLER_PROPERTIES:
        return answer_bytes(&query, sampler->property_list,
                            sampler->property_count * sizeof *sampler->property_list);
    default:
        return answer_unknown(&query);
    }
}
