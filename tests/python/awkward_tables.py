"""A few patients as plain tables, each with one thing that real records do."""

DAY = "2024-03-01"
_RATES = {
    "lapses": "08:00 2; 09:00 2; 10:00 3; 20:00 3; 21:00 0",
    "007": "08:00 2; 12:00 2; 13:00 stopped",
    "12": "08:00 2; 09:00 4",
    "dies": "08:00 2; 09:00 2",
    "mixed": "08:00 2",
    "typo": "08:00 2; 10:00 ERROR; 11:00 2; 12:00 2; 12:00 5; 13:00 2; 14:00:05 2; 14:00:40 0",
}
_CHECKS = {
    "lapses": "08:00 9:00 10:00 13:00 13:45 16:00 20:00 20:30 22:00",
    "007": "08:00 11:55 13:00 15:00",
    "12": "08:00 09:00",
    "dies": "08:00 09:00",
    "typo": "09:00 10:30 11:30 12:30 14:00",
    "mixed": "09:00 13:00 15:30 17:00 18:30 20:30",
    "units": "08:00 09:00 10:00 11:00",
}


def write_awkward(folder):
    patients = [*_CHECKS]
    tables = {
        "Patients": ["patient_id,sex,death_time"]
        + [f"{each},{'U' if each == 'typo' else 'f'},{f'{DAY} 10:30' * (each == 'dies')}" for each in patients],
        "stays": ["patient_id,stay_id,start_time,end_time,age_years,weight_kg"]
        + [f"{each},1,{DAY} 06:00,2024-03-05 06:00,{'>89' if each == '12' else 60},50" for each in patients]
        + ["12,2,2024-04-01 06:00,2024-04-01 20:00,>89,50"],
        "names": ["local_name,name", "CBG,bedside glucose"],
        "measurements": [
            "patient_id,time,name,value,unit",
            *(f"{each},{DAY} {time},cbg,150,mg/dL" for each, times in _CHECKS.items() for time in times.split()),
            f"007,{DAY} 16:00,CBG,<1.5,mmol/L",
            f"007,{DAY} 17:00,CBG,1.5,g/L",
            f"007,{DAY} 17:00,Glucose (POC),150,mg/dL",
            f"007,{DAY} 18:00,CBG,LO,mg/dL",
            f"007,{DAY} 18:00,Oxygen flow,2 L,",
            f"nobody,{DAY} 18:00,CBG,150,mg/dL",
            "12,2024-04-01 09:00,CBG,150,mg/dL",
            f"12.0,{DAY} 07:00,Creatinine,2,mg/dL",
        ],
        "infusions": [
            "patient_id,time,name,rate,unit,end_time",
            *(
                f"{each},{DAY} {point.split()[0]},Regular Insulin,{point.split()[1]},units/h,"
                for each, points in _RATES.items()
                for point in points.split("; ")
            ),
            f"units,{DAY} 08:00,regular insulin,0.05,units/min,",
            f"units,{DAY} 09:00,regular insulin,0.1,U/kg/hr,",
            f"units,{DAY} 10:00,regular insulin,0,,",
            f"units,{DAY} 11:00,regular insulin,1,IU per hour,{DAY} 19:00",
            f"units,{DAY} 11:00,Noradrenaline,5,mL/h,",
            f"mixed,{DAY} 09:00,Regular Insulin,3,units/h,{DAY} 14:00",
            f"mixed,{DAY} 15:00,Regular Insulin,2,units/h,{DAY} 14:30",
            f"mixed,{DAY} 16:00,Regular Insulin,2,units/h,",
            f"mixed,{DAY} 17:00,Regular Insulin,0,units/h,{DAY} 17:00",
            f"mixed,{DAY} 18:30,Regular Insulin,0,units/h,",
            f"mixed,{DAY} 18:30,Regular Insulin,3,mL/h,",
            f"mixed,{DAY} 20:00,Regular Insulin,0,units/h,",
            f"12,{DAY} 08:30,Noradrenaline,9,mg/h,",
            "12,2024-04-01 08:00,Regular Insulin,3,mL/h,",
            f"nobody,{DAY} 11:00,Regular Insulin,5,units/h,",
        ],
        "doses": [
            "patient_id,time,name,amount,unit,route",
            f"units,{DAY} 08:10,Regular Insulin,4,units,s/c",
            f"units,{DAY} 08:20,Regular Insulin,4,units,IM",
            f"units,{DAY} 08:10,Dexamethasone,4000,mcg,IV",
            f"units,{DAY} 08:10,Dexamethasone,4,mg,topical",
        ],
    }
    folder.mkdir()
    for name, lines in tables.items():
        (folder / f"{name}.csv").write_text("\n".join([*lines, ""]))
    return folder
