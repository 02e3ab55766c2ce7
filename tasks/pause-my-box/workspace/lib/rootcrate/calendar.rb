module Rootcrate
  module Calendar
    def self.parse(text)
      Date.iso8601(text.to_s)
    rescue Date::Error
      raise Invalid, "#{text.inspect} is not a date"
    end

    def self.month_of(day)
      Date.new(day.year, day.month, 1)..Date.new(day.year, day.month, -1)
    end
  end
end
