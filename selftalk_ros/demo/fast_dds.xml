<?xml version="1.0" encoding="UTF-8"?>
<!-- For the player. A picture and its depth overflow Fast DDS's buffers. By default, what is
     lost is sent again only with the next frame, or after 3 s. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <publisher profile_name="selftalk_player" is_default_profile="true">
    <times>
      <heartbeatPeriod>
        <sec>0</sec>
        <nanosec>50000000</nanosec>
      </heartbeatPeriod>
    </times>
  </publisher>
</profiles>
